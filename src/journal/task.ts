import type { Failure } from '../base/error.js';
import type { Json } from '../base/json.js';
import type { Image } from './message.js';
import type { TraceContext } from './trace-context.js';

/** Where a task is in its life. The last three are final. */
export type TaskStatus = 'queued' | 'running' | 'waiting' | 'completed' | 'failed' | 'cancelled';

/** Where a task came from. A task started at a terminal is never taken up unasked. */
export type Origin = 'library' | 'cli' | 'server';

/** What a task was asked to do. It is the payload of its first event, and never changes. */
export interface Submission {
  agent: string;
  input: string;
  images?: Image[];
  /** An earlier conversation that the caller kept. Anyone may have written it. */
  history?: string;
  user: string;
  /** Roles and data domains that the caller vouches the user holds, beside those that the policy gives. */
  roles?: string[];
  domains?: string[];
  thread?: string;
  /** On a shared thread, which is its own `user`, the member who sent the message. */
  speaker?: string;
  context?: Json;
  /** The stand-ins that `context` and `call` hold in place of secrets. Tools get the values. */
  withheld?: string[];
  /** The model that the request chose in place of the agent's own. */
  model?: string;
  trace?: TraceContext;
  origin: Origin;
  /** The folder that a task from the CLI may read. */
  project?: string;
  /** Only a runtime that has these tools takes the task up. */
  needs: string[];
  /** Names the versions of the skills that it began with, which it gets again when it resumes. */
  skills?: string;
  /** An artifact with the conversation that the task goes on from, in place of its thread's. */
  conversation?: string;
  /** Set when the task began with another's steps. */
  fork?: { of: string; at?: string; instructions?: string; temperature?: number };
  /** Set when the task is one direct tool call, with no model. */
  call?: { name: string; args: Json };
  /** Set when the task undoes the one with this id, with no model. */
  rollback?: string;
}

/** What a task has used, over all its branches. */
export interface Usage {
  /** Model calls. */
  steps: number;
  toolCalls: number;
  inputTokens: number;
  outputTokens: number;
  cachedTokens: number;
  reasoningTokens: number;
  /** Time spent running; neither queueing nor waiting for a person counts. */
  seconds: number;
  /** US dollars. Absent when the price of any call is unknown. */
  cost?: number;
}

/** A call that waits for a person's yes. */
export interface Approval {
  kind: 'approval';
  id: string;
  taskId: string;
  tool: string;
  args: Json;
  reason: string;
  /** The call began before a crash and may have had its effect. Approving runs it again. */
  outcomeUnknown?: true;
  /** The change to a file, as a unified diff. */
  diff?: string;
  /** Whoever shows this to a person has them confirm a second time. */
  dangerous?: true;
  /** The roles that may answer. Without them, the task's own user does. */
  approvers?: string[];
  /** When it counts as denied, in milliseconds since 1970. */
  expiresAt?: number;
  /** The version of each resource when the person was asked. The yes holds for no other. */
  versions?: Record<string, string>;
}

/** A question that waits for a person's answer. */
export interface Question {
  kind: 'question';
  id: string;
  taskId: string;
  question: string;
}

/** Something that a task needs from a person. */
export type Pending = Approval | Question;

/** How a task ended. Unless it completed, `output` is the last thing that the model said. */
export type Ending<Output = Json> =
  | { status: 'completed'; output: Output }
  | { status: 'failed'; output: string; failure: Failure }
  | { status: 'cancelled'; output: string };

/** One run of an agent, as it stands now. */
export type Task<Output = Json> = {
  id: string;
  agent: string;
  user: string;
  thread?: string;
  speaker?: string;
  input: string;
  /** Milliseconds since 1970. */
  createdAt: number;
  usage: Usage;
} & (
  | { status: 'queued' | 'running'; output: string }
  | { status: 'waiting'; output: string; pending: Pending[] }
  | Ending<Output>
);

/** Whether a task will never run again. */
export function isFinal(status: TaskStatus): boolean {
  return status === 'completed' || status === 'failed' || status === 'cancelled';
}

/** Whether a task has ended or waits for a person: nothing more happens by itself. */
export function isSettled(status: TaskStatus): boolean {
  return status === 'waiting' || isFinal(status);
}
