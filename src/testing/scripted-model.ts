import { ReachError } from '../base/error.js';
import type { Json } from '../base/json.js';
import { untilAborted } from '../base/until-aborted.js';
import type { ModelUsage, Reply } from '../journal/message.js';
import type { Model, ModelRequest } from '../models/model.js';

/** A call in a script. Give `arguments` instead of `args` to send malformed text. */
export interface ScriptedCall {
  name: string;
  args?: Json;
  arguments?: string;
  id?: string;
}

/** One reply: its text, one call, several calls, or all its parts. */
export type ScriptedTurn =
  | string
  | ScriptedCall
  | ScriptedCall[]
  | { text?: string; calls?: ScriptedCall[]; cut?: true; usage?: Partial<ModelUsage> };

/** What a script sees of a request. `turn` is the number of replies in the conversation so far, from 0. */
export type ScriptedRequest = Pick<ModelRequest, 'prompt' | 'messages' | 'sampling' | 'signal'> & { turn: number };

type Responder = (request: ScriptedRequest) => ScriptedTurn | Promise<ScriptedTurn>;

/**
 * The replies of a conversation in order, or a function that gives each. A list keeps no place of its own: it goes by
 * `turn`, so it serves many tasks at once, a follow-up on a thread, and a task that is resumed in another process.
 */
export type Script = readonly (ScriptedTurn | Responder)[] | Responder;

/** A model that follows a script, and keeps what it was asked. */
export interface ScriptedModel extends Model {
  readonly requests: ScriptedRequest[];
}

/** A call to put in a script. */
export function call(name: string, args: Json = {}): ScriptedCall {
  return { name, args };
}

/** A model for tests. It streams its text word by word, and counts a token for every four characters. */
export function scriptedModel(script: Script, options: { contextWindow?: number } = {}): ScriptedModel {
  const requests: ScriptedRequest[] = [];
  return {
    id: 'scripted/model',
    ...options,
    requests,
    async generate({ prompt, messages, sampling, signal, onText }): Promise<Reply> {
      const turn = messages.filter(({ role }) => role === 'assistant').length;
      const request = { prompt, messages: [...messages], sampling, signal, turn };
      requests.push(request);
      const reply = replyOf(await untilAborted(turnOf(script, request), signal), request);
      for (const word of reply.text.split(/(?<= )/)) onText(word);
      return reply;
    },
  };
}

async function turnOf(script: Script, request: ScriptedRequest): Promise<ScriptedTurn> {
  const entry = typeof script === 'function' ? script : script[request.turn];
  if (entry !== undefined) return typeof entry === 'function' ? entry(request) : entry;
  const message = `The script has ${script.length} replies, and the model was asked for number ${request.turn + 1}.`;
  throw new ReachError({ code: 'script_ended', message, hint: 'Add the reply to the script.' });
}

function replyOf(turn: ScriptedTurn, { prompt, messages, turn: number }: ScriptedRequest): Reply {
  const { text = '', calls = [], cut, usage } = partsOf(turn);
  const written = calls.map(({ name, args = {}, arguments: raw = JSON.stringify(args), id }, position) => ({
    id: id ?? `call_${number}_${position}`,
    name,
    arguments: raw,
  }));
  const said = messages.map((message) =>
    message.role === 'assistant' ? [message.reply.text, message.reply.calls] : message.text,
  );
  const counted = { inputTokens: tokensIn([prompt, said]), outputTokens: tokensIn([text, written]), cost: 0 };
  return { model: 'scripted/model', text, calls: written, cut, usage: { ...counted, ...usage } };
}

function partsOf(turn: ScriptedTurn): Extract<ScriptedTurn, { text?: string }> {
  if (typeof turn === 'string') return { text: turn };
  if (Array.isArray(turn)) return { calls: turn };
  return 'name' in turn ? { calls: [turn] } : turn;
}

function tokensIn(value: unknown): number {
  return Math.ceil(JSON.stringify(value).length / 4);
}
