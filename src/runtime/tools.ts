import { type Json, toJson } from '../base/json.js';
import { parse } from '../config/parse.js';
import { wholeResult } from '../gate/shape.js';
import type { ToolResult } from '../journal/tool-result.js';
import { waitForTask } from '../task/watch.js';
import type { Parts } from './parts.js';
import { NO_AGENT, programFor } from './programs.js';
import { type Actor, identifier } from './request.js';

/** `reach.tools`. */
export class Tools {
  readonly #parts: Parts;

  /** @internal */
  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Every tool, or those that an agent holds. */
  async list({ agent }: Actor = {}): Promise<{ name: string; description: string }[]> {
    const { agents, toolbox } = this.#parts;
    const tools = agent === undefined ? [...toolbox.tools.values()] : agents.toolsOf(agents.nameOf(agent));
    return tools.map(({ name, description }) => ({ name, description }));
  }

  /** Calls a tool through the gate, on the record. The data is whole. A call that would have to ask is `denied`. */
  async call(
    name: string,
    args: Json = {},
    { user = 'local', agent, roles, domains }: Actor = {},
  ): Promise<ToolResult> {
    const { agents, scheduler, store, config } = this.#parts;
    const submission = {
      agent: agent === undefined ? NO_AGENT : agents.nameOf(agent),
      input: name,
      user: parse(identifier, user, 'the user', 'invalid_request'),
      roles,
      domains,
      origin: config.origin,
      project: this.#parts.project,
      needs: [],
      call: { name, args: toJson(args) },
    };
    const id = await scheduler.submit(submission, programFor(this.#parts, submission));
    const task = await waitForTask(scheduler, id);

    const path = task.status === 'completed' ? task.output : undefined;
    const finished = (await store.journals.read(id)).find(
      (event) => event.type === 'tool.finished' && event.path === path,
    );
    if (finished?.type === 'tool.finished') return wholeResult(finished, (kept) => store.journals.artifact(user, kept));
    const stopped = { code: 'cancelled', message: 'The call was stopped before it finished.', hint: 'Call it again.' };
    const error = task.status === 'failed' ? task.failure : stopped;
    return { status: 'fatal', error, durationMs: task.usage.seconds * 1000 };
  }
}
