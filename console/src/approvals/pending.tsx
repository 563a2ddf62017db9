import type { Pending } from 'agent-reach';
import type { VNode } from 'preact';
import { api } from '../session.js';
import { t } from '../text.js';
import { Form } from '../ui/form.js';
import { Markdown } from '../ui/markdown.js';
import { ApprovalCard } from './card.js';

/** An approval or a question, with the means to answer it. */
export function PendingCard({ pending }: { pending: Pending }): VNode {
  if (pending.kind === 'approval') return <ApprovalCard approval={pending} />;
  const answer = (text = ''): Promise<unknown> =>
    api().post('/v1/tasks/{id}/answer', { params: { id: pending.taskId }, body: { text, question: pending.id } });
  return (
    <article class="card approval" aria-label={t('Question')}>
      <Markdown text={pending.question} />
      <Form class="row decision" submit={({ text }) => answer(text)}>
        <input name="text" class="grow" aria-label={t('Your answer')} placeholder={t('Your answer')} required />
        <button type="submit" class="primary">
          {t('Answer')}
        </button>
      </Form>
    </article>
  );
}
