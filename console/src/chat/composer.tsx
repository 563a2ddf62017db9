import type { Task } from 'agent-reach';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { api } from '../session.js';
import { t } from '../text.js';
import { Action } from '../ui/action.js';
import { Form } from '../ui/form.js';
import { Icon } from '../ui/icon.js';

interface Props {
  agent: string;
  /** The task that the thread is busy with. */
  unfinished?: Task;
  send(input: string): Promise<void>;
}

/** Where a message is written. */
export function Composer({ agent, unfinished, send }: Props): VNode {
  const box = useRef<HTMLTextAreaElement>(null);
  // A message to a thread that waits on a question is its answer.
  const asked = unfinished?.status === 'waiting' && unfinished.pending.some(({ kind }) => kind === 'question');
  useLayoutEffect(() => {
    // On a phone this would put a keyboard over the conversation.
    if (matchMedia('(pointer: fine)').matches) box.current?.focus();
  }, []);

  function pressed(event: KeyboardEvent): void {
    // The key is meant for an input method, which Safari tells only by this code.
    if (event.isComposing || event.keyCode === 229) return;
    if (event.key === 'Escape') box.current?.blur();
    if (event.key !== 'Enter' || event.shiftKey) return;
    event.preventDefault();
    if (!unfinished || asked) box.current?.form?.requestSubmit();
  }

  return (
    <Form class="composer" clears submit={async ({ input }) => input && send(input)}>
      <textarea
        ref={box}
        name="input"
        rows={1}
        aria-label={t('Message')}
        placeholder={t('Message {agent}', { agent })}
        onKeyDown={pressed}
      />
      {unfinished && (
        <Action run={() => api().post('/v1/tasks/{id}/cancel', { params: { id: unfinished.id } })}>
          <Icon name="stop" /> {t('Stop')}
        </Action>
      )}
      {(!unfinished || asked) && (
        <button type="submit" class="primary">
          <Icon name="send" /> {t('Send')}
        </button>
      )}
    </Form>
  );
}
