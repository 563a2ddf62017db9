import type { Span } from 'agent-reach';
import type { VNode } from 'preact';
import { count, duration, money } from '../format.js';
import { useResource } from '../resource.js';
import { api } from '../session.js';
import { t } from '../text.js';
import { Code } from '../ui/code.js';
import { Card, Facts } from '../ui/page.js';
import { Loaded, Problem } from '../ui/states.js';
import { Fork } from './fork.js';

/** A request repeats the whole conversation, and what is new in it is at the end. */
const LATEST_MESSAGES = 4;

/** What went into a step and what came out. */
export function SpanDetail({ id, span, ended }: { id: string; span: Span; ended: boolean }): VNode {
  const { kind, name, path, usage, startedAt, endedAt, input, output, failure } = span;
  const usedModel = usage.inputTokens > 0 || undefined;
  const forkable = ended && (kind === 'model' || kind === 'tool');
  return (
    <Card class="detail" title={name} tools={forkable && <Fork id={id} at={path} />}>
      <Facts
        of={[
          [t('Time'), endedAt && duration(endedAt - startedAt)],
          [t('Tokens in / out'), usedModel && `${count(usage.inputTokens)} / ${count(usage.outputTokens)}`],
          [t('Cost'), usedModel && money(usage.cost)],
          [t('Path'), path || undefined],
        ]}
      />
      {failure && <Problem failure={failure} />}
      {input !== undefined && <Code label={t('Input')} value={input} />}
      {output !== undefined && <Code label={t('Output')} value={output} />}
      {kind === 'model' && !failure && <Request id={id} path={path} />}
    </Card>
  );
}

function Request({ id, path }: { id: string; path: string }): VNode {
  const request = useResource(() => api().get('/v1/tasks/{id}/request', { params: { id }, query: { path } }), []);
  return (
    <Loaded from={request}>
      {(sent) => (
        <>
          {sent.messages.slice(-LATEST_MESSAGES).map((message, at) => (
            <Code
              key={at}
              label={`${t('Input')} · ${message.role}`}
              value={message.role === 'assistant' ? message.reply.text || message.reply.calls : message.text}
            />
          ))}
          <details>
            <summary>{t('The whole request')}</summary>
            <Code value={sent} />
          </details>
        </>
      )}
    </Loaded>
  );
}
