import type { Capabilities, Json, ToolResult } from 'agent-reach';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { useCapabilities } from '../capabilities.js';
import { asText, duration } from '../format.js';
import { place, setQuery } from '../location.js';
import { api, me } from '../session.js';
import { t } from '../text.js';
import { Badge } from '../ui/badge.js';
import { Code } from '../ui/code.js';
import { Field, Form, QueryInput, type Values } from '../ui/form.js';
import { Card, Facts } from '../ui/page.js';
import { Empty, Loaded, Problem } from '../ui/states.js';
import { VirtualList } from '../ui/virtual-list.js';

type Tool = Capabilities['tools'][number];

const BLANKS: Record<string, Json> = { number: 0, integer: 0, boolean: false, array: [], object: {} };

/** Every tool, beside the one that is chosen. */
export function Tools(): VNode {
  return (
    <>
      <QueryInput name="q" label={t('Search tools')} />
      <Loaded from={useCapabilities()}>{(capabilities) => <Catalogue {...capabilities} />}</Loaded>
    </>
  );
}

function Catalogue({ agents, tools }: Capabilities): VNode {
  const { q = '', tool } = place.value.query;
  const found = tools.filter(({ name, description }) =>
    `${name} ${description}`.toLowerCase().includes(q.toLowerCase()),
  );
  const at = found.findIndex(({ name }) => name === tool);
  const current = found[at] ?? found[0];
  if (!current) return <Empty icon="tool" title={t('Nothing matches')} />;
  const holders = agents.filter((agent) => agent.tools.includes(current.name)).map(({ name }) => name);
  return (
    <div class="split">
      <div class="panel">
        <VirtualList key={q} label={t('Tools')} items={found} rowHeight={38} keyOf={({ name }) => name} current={at}>
          {({ name, description, effect }) => (
            <button
              type="button"
              class="tool-row"
              aria-current={name === current.name}
              onClick={() => setQuery({ tool: name })}
            >
              <span class="mono">{name}</span>
              <span class="muted">{description}</span>
              <Badge status={effect} />
            </button>
          )}
        </VirtualList>
      </div>
      <Card key={current.name} class="detail" title={current.name}>
        <p>{current.description}</p>
        <Facts
          of={[
            [t('Agents'), holders.join(', ') || '–'],
            [t('Timeout'), current.timeoutMs && duration(current.timeoutMs)],
          ]}
        />
        {me().admin && <Trial tool={current} />}
        <Code label={t('Schema')} value={current.input} />
      </Card>
    </div>
  );
}

/** The required arguments, each with an empty value of its type. */
function blankArguments({ input }: Tool): string {
  const { required = [], properties = {} } = input as {
    required?: string[];
    properties?: Record<string, { type?: string }>;
  };
  return asText(Object.fromEntries(required.map((name) => [name, BLANKS[properties[name]?.type ?? ''] ?? ''])));
}

function Trial({ tool }: { tool: Tool }): VNode {
  const [result, setResult] = useState<ToolResult>();

  async function run({ args = '{}' }: Values): Promise<void> {
    setResult(undefined);
    setResult(await api().post('/v1/tool-calls', { body: { name: tool.name, args: JSON.parse(args) } }));
  }

  return (
    <Form submit={run}>
      <Field label={t('Arguments')}>
        <textarea name="args" class="mono" rows={4} spellcheck={false} defaultValue={blankArguments(tool)} />
      </Field>
      <div class="row">
        <button type="submit" class="primary">
          {t('Run')}
        </button>
        <span class="grow muted small">{t('It runs for real, through the gate.')}</span>
        {result && <Badge status={result.status} />}
        {result && <span class="muted small">{duration(result.durationMs)}</span>}
      </div>
      {result &&
        (result.status === 'ok' ? (
          <Code label={t('Result')} value={result.data} />
        ) : (
          <Problem failure={result.error} />
        ))}
    </Form>
  );
}
