import { type Part, SendMessageRequest, type Task, TaskState, taskStateToJSON } from '@a2a-js/sdk';
import type { Client } from '@a2a-js/sdk/client';
import { messageOf } from '../../base/error.js';
import { sleep } from '../../base/sleep.js';
import { type ToolContext, type ToolFailure, toolFailure } from '../../gate/tool.js';
import { digest } from '../../journal/chain.js';
import type { Network } from '../../sandbox/network/network.js';
import type { RemoteAgentConfig } from './config.js';
import { connect } from './connect.js';

const FIRST_POLL_MS = 50;
const LONGEST_POLL_MS = 2000;
const BUSY = [TaskState.TASK_STATE_UNSPECIFIED, TaskState.TASK_STATE_SUBMITTED, TaskState.TASK_STATE_WORKING];

/** Where a remote task stands, as a step records it. */
type Standing = { taskId?: string; contextId?: string; state: string; text: string };

/** Gives a task to a remote agent and waits for its answer. What it asks on the way goes to a person, never the model. */
export async function delegate(
  config: RemoteAgentConfig,
  network: Network,
  input: string,
  context: ToolContext,
): Promise<string | ToolFailure> {
  const { traceparent } = context.run;
  const headers = { ...config.headers, ...(traceparent && { traceparent }) };
  let connecting: Promise<Client> | undefined;
  const client = (): Promise<Client> => (connecting ??= connect({ ...config, headers }, network));
  let standing: Standing | undefined;

  for (let round = 0, text = input; ; round++) {
    const { taskId, contextId } = standing ?? {};
    const messageId = digest(`${context.idempotencyKey} ${round}`).slice(0, 32);
    const message = {
      messageId,
      taskId,
      contextId,
      role: 'ROLE_USER',
      parts: [{ text }],
      metadata: { agent: config.agent },
    };
    const sent = await context.step(`send/${round}`, async () => send(await client(), message, config, context));
    standing = await context.step(`wait/${round}`, async () => settled(await client(), sent, config, context));

    if (standing.state === 'TASK_STATE_COMPLETED') return standing.text;
    if (standing.state !== 'TASK_STATE_INPUT_REQUIRED') {
      const told = `The remote agent's task ended as ${standing.state}. ${standing.text}`;
      return toolFailure('fatal', { code: 'remote_agent_failed', message: told, hint: 'Try another way.' });
    }
    text = await context.ask(`The remote agent at ${new URL(config.url).host} asks: ${standing.text}`);
  }
}

async function send(
  client: Client,
  message: object,
  config: RemoteAgentConfig,
  { signal }: ToolContext,
): Promise<Standing> {
  const request = SendMessageRequest.fromJSON({ message, configuration: { returnImmediately: true } });
  const answer = await client.sendMessage(request, { signal: AbortSignal.any([signal, timeLimit(config)]) });
  return 'messageId' in answer ? { state: 'TASK_STATE_COMPLETED', text: textOf(answer.parts) } : standingOf(answer);
}

async function settled(
  client: Client,
  sent: Standing,
  config: RemoteAgentConfig,
  context: ToolContext,
): Promise<Standing> {
  const signal = AbortSignal.any([context.signal, timeLimit(config)]);
  const task = { tenant: '', id: sent.taskId ?? '' };
  let standing = sent;
  try {
    for (
      let pause = FIRST_POLL_MS;
      BUSY.map(taskStateToJSON).includes(standing.state);
      pause = Math.min(pause * 1.5, LONGEST_POLL_MS)
    ) {
      await sleep(pause, signal);
      standing = standingOf(await client.getTask({ ...task, historyLength: 0 }, { signal }));
    }
    return standing;
  } catch (error) {
    // A task that is only interrupted comes back for its answer. Otherwise nobody is waiting for it any more.
    if (!messageOf(error).includes('(interrupted)'))
      await client.cancelTask({ ...task, metadata: undefined }).catch(() => {});
    throw error;
  }
}

function timeLimit({ timeoutSeconds }: RemoteAgentConfig): AbortSignal {
  return AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000));
}

function standingOf({ id, contextId, status, artifacts }: Task): Standing {
  const state = taskStateToJSON(status?.state ?? TaskState.TASK_STATE_UNSPECIFIED);
  const said = status?.message?.parts ?? [];
  const output = state === 'TASK_STATE_COMPLETED' ? artifacts.map(({ parts }) => textOf(parts)).join('\n\n') : '';
  const words = said.filter(({ content }) => content?.$case === 'text');
  return { taskId: id, contextId, state, text: output || textOf(words.length > 0 ? words : said) };
}

function textOf(parts: Part[]): string {
  const texts = parts.map(({ content, mediaType, filename }) => {
    if (content?.$case === 'text') return content.value;
    if (content?.$case !== 'raw')
      return `\n${content?.$case === 'url' ? content.value : JSON.stringify(content?.value)}\n`;
    return /^text\/|json\b/.test(mediaType)
      ? content.value.toString()
      : `\n(A file that is not text: ${filename || mediaType})\n`;
  });
  return texts.join('').trim();
}
