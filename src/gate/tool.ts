import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { Failure } from '../base/error.js';
import type { Json, JsonObject } from '../base/json.js';
import type { Image } from '../journal/message.js';
import type { Effect, FailureStatus, ToolResult } from '../journal/tool-result.js';
import type { Tier } from '../sandbox/tiers.js';
import type { Run } from '../task/run.js';
import type { Grant } from './call.js';

/** A Standard Schema (zod, Valibot, ArkType) or plain JSON Schema. */
export type Schema = StandardSchemaV1 | { readonly [keyword: string]: unknown };

/** The type of the values that a schema accepts. */
export type Infer<S> = S extends StandardSchemaV1 ? StandardSchemaV1.InferOutput<S> : JsonObject;

/** Who is calling. It comes from the task, never from the model. */
export interface Caller {
  user: string;
  agent: string;
  /** For a sub-agent, the agents that it works for, outermost first. It may do nothing that they may not. */
  parents?: readonly string[];
  taskId: string;
  thread?: string;
  /** The JSON that the request carried. */
  context?: Json;
  /** Absolute path of the user's workspace. */
  workspace: string;
  /** Absolute path of the project folder, for tasks started from the CLI. */
  project?: string;
}

/** What a running tool gets beside its arguments. */
export interface ToolContext extends Caller {
  /** Aborts when the task is cancelled or the call times out. */
  readonly signal: AbortSignal;
  /** The same on every attempt at this call, and different for every other call. */
  readonly idempotencyKey: string;
  /** The effect that the gate let this call through with. */
  readonly effect: Effect;
  /** The values of the secrets that the tool declares, by name. */
  readonly secrets: Readonly<Record<string, string>>;
  /** The least isolation that policy demands of any code that this call runs. */
  readonly sandbox?: Tier;
  /** For a call on a folder: whether a rule keeps it from a resource within. Absent if no rule could. */
  readonly isBarred?: (resource: string) => boolean;
  /** How many calls this one is nested in. */
  readonly depth: number;
  /** What the calling agent holds, for a tool that runs another agent within it. */
  readonly grant: Grant;
  /** This call's place in the task, for a tool that takes steps of its own, such as running another agent. */
  readonly run: Run;
  /** Calls another of the agent's tools through the gate, as a recorded step. Make such calls in a fixed order. */
  call(name: string, args: Json): Promise<ToolResult>;
  /** Records a value, so that it is the same if this call runs again after a resume. */
  step<T extends Json>(key: string, work: () => T | Promise<T>): Promise<T>;
  /**
   * Suspends the task until a person answers. The call then runs again from its start and gets the answer,
   * so a tool that is neither a read nor idempotent should return `needs_input` instead.
   */
  ask(question: string): Promise<string>;
  /** Stores a long text and gives the handle by which the model can read it. */
  keep(text: string): string;
  /**
   * Records what `undo` will need, and resolves once that is on disk: call it before the change.
   * Only the first counts, so a call that runs again after a crash keeps the state from before its first try.
   */
  saveForUndo(state: Json, content?: Uint8Array): Promise<void>;
  /** Says, before doing so, that the call may write anywhere at or under a resource, as a command may in a folder. */
  mayWrite(resource: string): Promise<void>;
}

/** A call that is to be undone. */
export interface Done<Args, Data> {
  args: Args;
  /** The result, as JSON. Absent if the call was cut short. */
  data?: Data;
  /** What the call gave to `saveForUndo`. */
  state?: Json;
  content?: Uint8Array;
}

/** What is true of one call in particular. The gate reads it before it decides. */
export interface Assessment {
  /** This call's effect, where it is not the tool's usual one. */
  effect?: Effect;
  /** Why a person is asked, if the call comes to that. */
  reason?: string;
  /** The URL that the call requests. */
  url?: string;
  /** The model wrote more of the request than its URL, so the URL counts as composed wherever it came from. */
  composed?: true;
  /** Where the call's effect lands, such as its recipients, for a rule to pin. The host of `url` unless stated. */
  destination?: string | readonly string[];
  /** The whole command that a `dangerous` call runs. Only a rule that names exactly this lets it run unasked. */
  command?: string;
  /** The change as a unified diff. It is worked out only if a person is asked. */
  diff?(): string | Promise<string>;
  /** What the call reads or changes, such as `file:/notes/a.md`. A change locks them and checks their versions. */
  resources?: readonly string[];
  /** The data domain that the call touches, such as `tickets/east`. */
  domain?: string;
  /** The call must not run at all. */
  refusal?: Failure;
}

/** One callable action. Everything that an agent can do is a tool, and runs only through the gate. */
export interface Tool<Args = never, Data = unknown> {
  name: string;
  /** Tells the model when to use the tool and when not. */
  description: string;
  input: Schema;
  /** `external` unless stated. */
  effect?: Effect;
  /** Running twice with one idempotency key does no more than running once, so it may be retried. */
  idempotent?: boolean;
  /** The result holds nothing that an outsider could have written. */
  trusted?: boolean;
  /** The result may hold what a model wrote, as the output of its code does, so it vouches for no URL or value. */
  echoes?: boolean;
  /** An outsider wrote the description or the schema, so a task that is offered this tool is tainted from its start. */
  untrustedDescription?: boolean;
  /** Arguments that must not be invented, such as a recipient. One that is left out is filled from the user's profile. */
  grounded?: readonly string[];
  /** The names of the secrets that `run` gets in `context.secrets`. */
  secrets?: readonly string[];
  /** The same call may rightly give the same result many times, so a repeat is not a lack of progress. */
  polling?: boolean;
  /** The tool is of no use until the conversation has this text. It is listed last, and in a small window only then. */
  cue?: string;
  /** Optional arguments that a model with a small window is not shown until a message names one, in backticks. */
  seldom?: readonly string[];
  /** 15 s unless stated. The clock stops during nested calls. */
  timeoutMs?: number;
  /** For a read or an idempotent tool: 3 retries unless stated, the first after 1 s and each after twice as long. */
  retry?: { times?: number; firstMs?: number };
  /** How much of a result the model gets at once, in place of the agent's cap. For a tool that does its own paging. */
  maxChars?: number;
  /** Calls beyond this rate wait their turn. */
  rateLimit?: { calls: number; seconds: number };
  /** A tool to try when this one has failed for good, with the same arguments or with `args` applied to them. */
  fallback?: string | { tool: string; args(args: Args): Json };
  assess?(args: Args, caller: Caller): Assessment | Promise<Assessment>;
  /** Returns its data, or returns or throws a `toolFailure`. A `ReachError` is `fatal`, any other error `retryable`. */
  run(args: Args, context: ToolContext): Data | ToolFailure | Promise<Data | ToolFailure>;
  /** Reverses a call. It runs again if a crash cuts it short, and throws if it cannot be done. */
  undo?(done: Done<Args, Data>, context: ToolContext): unknown;
  /** A text that changes whenever a resource does, such as a digest. Without it, the gate counts its own changes. */
  version?(resource: string, caller: Caller): string | Promise<string>;
  /** What the model reads, where JSON is not the best form. The gate still marks and caps it. */
  toText?(data: Data): string;
  /** Images in the data, for models that take them. */
  toImages?(data: Data): Image[];
}

/** Declares a tool, inferring the type of its arguments from `input`. */
export function defineTool<S extends Schema, Data>(tool: Tool<Infer<S>, Data> & { input: S }): Tool<Infer<S>, Data> {
  return tool;
}

/** What a tool returns in place of data. Made by `toolFailure`. */
export class ToolFailure {
  readonly status: FailureStatus;
  readonly error: Failure;

  constructor(status: FailureStatus, error: Failure) {
    this.status = status;
    this.error = error;
  }
}

/** Ends a call with a status other than `ok`. With `needs_input`, the message is put to a person as a question. */
export function toolFailure(status: FailureStatus, error: Pick<Failure, 'message'> & Partial<Failure>): ToolFailure {
  return new ToolFailure(status, { code: error.code ?? status, message: error.message, hint: error.hint ?? '' });
}
