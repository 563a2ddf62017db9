import type { BaseChatModel } from '@langchain/core/language_models/chat_models';
import { BaseMessage, HumanMessage } from '@langchain/core/messages';
import { DynamicStructuredTool, type StructuredToolInterface } from '@langchain/core/tools';
import { textOf } from '../../base/json.js';
import { type Json, type Pattern, ReachError, type Run, type Team } from '../../index.js';
import { Calls } from './calls.js';
import { ChatModel } from './chat-model.js';

/** What a chain is built from, so that its calls are the runtime's. */
export interface ChainParts {
  /** The agent's model. Each call is limited, counted against the budget and recorded. */
  model: BaseChatModel;
  /** The agent's tools. Each call passes the gate and is recorded. */
  tools: StructuredToolInterface[];
  /** Records a JSON value, so that it is the same after a resume. */
  step<T>(name: string, work: () => T | Promise<T>): Promise<T>;
  /** Puts a question to a person. The task waits for the answer. */
  ask(question: string): Promise<string>;
}

/** A Runnable, a compiled graph, or anything else that is invoked like one. */
export interface Chain {
  invoke(input: never, config: { signal: AbortSignal; recursionLimit: number }): Promise<unknown>;
}

/** How a task is put to a chain, and its result read. */
export interface ChainOptions {
  /** The chain's input. Unless stated: `{ messages }` for a graph, and otherwise the text. */
  input?(text: string): unknown;
  /** The task's output. Unless stated: the text of the message or of the last of `messages`, and otherwise the result. */
  output?(result: never): unknown;
  /** The model's text reaches the task's events as it is written, but for structured output. */
  stream?: boolean;
  /** How long a resumed chain may take to come back to where it was. 30 unless stated. */
  resumeSeconds?: number;
}

/** The budget ends a task, with a report. This only stops a graph that goes round without making any call. */
const RECURSION_LIMIT = 10_000;

/**
 * A Runnable or a LangGraph graph as an agent's `pattern`. It is built and invoked anew on each resume, and its recorded
 * calls return at once. The chain's own code runs in this process, outside the gate and any sandbox.
 */
export function fromRunnable(
  build: (parts: ChainParts) => Chain | Promise<Chain>,
  options: ChainOptions = {},
): Pattern {
  return async (run, team) => {
    const calls = new Calls(run, (options.resumeSeconds ?? 30) * 1000);
    const chain = await build(partsOf(run, team, calls, options));
    const input = options.input ? options.input(team.input) : inputOf(chain, team);
    const config = { signal: AbortSignal.any([run.signal, calls.failed]), recursionLimit: RECURSION_LIMIT };
    const result = await chain.invoke(input as never, config).finally(async () => {
      // The task has stopped or is waiting. That is no failure of the chain's, so this run just never goes on.
      if (run.signal.aborted) await new Promise(() => {});
      calls.failed.throwIfAborted();
    });
    return (options.output ?? outputOf)(result as never);
  };
}

function partsOf(run: Run, team: Team, calls: Calls, { stream }: ChainOptions): ChainParts {
  const model = new ChatModel((generation) =>
    calls.make(['model', generation.system, generation.messages], async (key) => {
      const reply = await team.generate(run, key, { ...generation, stream: stream && !generation.outputSchema });
      return { key, reply };
    }),
  );
  const tools = team.tools(run).map(({ name, description, parameters }) => {
    const func = async (args: Json): Promise<string> => {
      const result = await calls.make(['tool', name, args], (key) => team.call(run, key, name, args));
      if (result.status !== 'ok') throw new ReachError(result.error);
      return textOf(result.data);
    };
    return new DynamicStructuredTool({ name, description, schema: parameters, func });
  });
  return {
    model,
    tools,
    step: <T>(name: string, work: () => T | Promise<T>): Promise<T> =>
      calls.make(['step', name], (key) => run.step(key, () => work())),
    ask: (question): Promise<string> => calls.make(['ask', question], (key) => team.ask(run, key, question)),
  };
}

function inputOf(chain: Chain, { input: text, images = [] }: Team): unknown {
  if (!('lg_is_pregel' in chain || 'graph' in chain)) return text;
  const pictures = images.map((image) => ({ type: 'image_url', image_url: image }));
  return {
    messages: [new HumanMessage({ content: images.length > 0 ? [{ type: 'text', text }, ...pictures] : text })],
  };
}

function outputOf(result: unknown): unknown {
  const { messages } = (result ?? {}) as { messages?: unknown };
  const last = Array.isArray(messages) ? messages.at(-1) : result;
  return BaseMessage.isInstance(last) ? last.text : result;
}
