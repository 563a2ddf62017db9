import { type Part, SendMessageRequest, type Task, TaskState, taskStateToJSON } from '@a2a-js/sdk';
import type { Client } from '@a2a-js/sdk/client';
import { withDeadline } from '../../base/deadline.js';
import { failureOf, messageOf, ReachError } from '../../base/error.js';
import { sleep } from '../../base/sleep.js';
import { type ToolContext, type ToolFailure, toolFailure } from '../../gate/tool.js';
import { digest } from '../../journal/chain.js';
import type { Network } from '../../sandbox/network/network.js';
import type { RemoteAgentConfig } from './config.js';
import { connect } from './connect.js';

const FIRST_POLL_MS = 50;
const LONGEST_POLL_MS = 2000;
const POLL_TIMEOUT_MS = 30_000;
const POLL_TIMED_OUT = { code: 'request_timeout', message: 'A poll got no answer.', hint: '' };
const PASSING = ['connection_failed', 'host_not_found', 'server_unavailable', 'request_timeout'];
const BUSY = ['TASK_STATE_UNSPECIFIED', 'TASK_STATE_SUBMITTED', 'TASK_STATE_WORKING'];
const FAILED = { code: 'remote_agent_failed', hint: 'Try another way.' };

/** Where a remote task stands, as a step records it. */
type Standing = { taskId?: string; contextId?: string; state: string; text: string };

/** One exchange with the remote agent. */
type Exchange = (client: Client, signal: AbortSignal) => Promise<Standing>;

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
  const step = (key: string, exchange: Exchange): Promise<Standing> =>
    context.step(key, () => {
      connecting ??= connect({ ...config, headers }, network);
      return inTime(exchange, connecting, config, context.signal);
    });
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
    const sent = await step(`send/${round}`, (client, signal) => send(client, message, signal));
    standing = await step(`wait/${round}`, (client, signal) => settled(client, sent, signal));

    if (standing.state === 'TASK_STATE_COMPLETED') return standing.text;
    if (standing.state !== 'TASK_STATE_INPUT_REQUIRED') {
      const told = `The remote agent's task ended as ${standing.state}. ${standing.text}`;
      return toolFailure('fatal', { ...FAILED, message: told });
    }
    text = await context.ask(`The remote agent at ${new URL(config.url).host} asks: ${standing.text}`);
  }
}

async function inTime(
  exchange: Exchange,
  connecting: Promise<Client>,
  { timeoutSeconds }: RemoteAgentConfig,
  signal: AbortSignal,
): Promise<Standing> {
  const failure = { ...FAILED, message: `The remote agent did not answer within ${timeoutSeconds} s.` };
  try {
    const client = await connecting;
    return await withDeadline({ ms: timeoutSeconds * 1000, failure, signal }, (limited) => exchange(client, limited));
  } catch (error) {
    throw new ReachError(failureOf(error, FAILED), { cause: error });
  }
}

async function send(client: Client, message: object, signal: AbortSignal): Promise<Standing> {
  const request = SendMessageRequest.fromJSON({ message, configuration: { returnImmediately: true } });
  const answer = await client.sendMessage(request, { signal });
  return 'messageId' in answer ? { state: 'TASK_STATE_COMPLETED', text: textOf(answer.parts) } : standingOf(answer);
}

async function settled(client: Client, sent: Standing, signal: AbortSignal): Promise<Standing> {
  const task = { tenant: '', id: sent.taskId ?? '' };
  let standing = sent;
  try {
    for (let pause = FIRST_POLL_MS; BUSY.includes(standing.state); pause = Math.min(pause * 1.5, LONGEST_POLL_MS)) {
      await sleep(pause, signal);
      standing = (await poll(client, task, signal)) ?? standing;
    }
    return standing;
  } catch (error) {
    // A task that is only interrupted comes back for its answer. Otherwise nobody is waiting for it any more.
    const comesBack = messageOf(error).includes('(interrupted)');
    if (!comesBack) await client.cancelTask({ ...task, metadata: undefined }).catch(() => {});
    throw error;
  }
}

/** Gives nothing after a fault that may pass: the remote task goes on meanwhile, so the wait does too. */
async function poll(
  client: Client,
  task: { tenant: string; id: string },
  signal: AbortSignal,
): Promise<Standing | undefined> {
  try {
    const ask = (limited: AbortSignal): Promise<Task> =>
      client.getTask({ ...task, historyLength: 0 }, { signal: limited });
    return standingOf(await withDeadline({ ms: POLL_TIMEOUT_MS, failure: POLL_TIMED_OUT, signal }, ask));
  } catch (error) {
    if (error instanceof ReachError && PASSING.includes(error.code)) return undefined;
    throw error;
  }
}

function standingOf({ id, contextId, status, artifacts }: Task): Standing {
  const state = taskStateToJSON(status?.state ?? TaskState.TASK_STATE_UNSPECIFIED);
  const said = status?.message?.parts ?? [];
  const output = state === 'TASK_STATE_COMPLETED' ? artifacts.map(({ parts }) => textOf(parts)).join('\n\n') : '';
  const words = said.filter(({ content }) => content?.$case === 'text');
  return { taskId: id, contextId, state, text: output || textOf(words.length > 0 ? words : said) };
}

function textOf(parts: Part[]): string {
  return parts.map(partText).join('').trim();
}

function partText({ content, mediaType, filename }: Part): string {
  switch (content?.$case) {
    case 'text':
      return content.value;
    case 'url':
      return `\n${content.value}\n`;
    case 'data':
      return `\n${JSON.stringify(content.value)}\n`;
    case 'raw':
      if (/^text\/|json\b/.test(mediaType)) return content.value.toString();
      return `\n(A file that is not text: ${filename || mediaType})\n`;
    case undefined:
      return '';
  }
}
