import type { z } from 'zod';
import { Lines } from '../../base/lines.js';
import type { Submission } from '../../journal/task.js';
import { newTrace, readTraceparent } from '../../journal/trace-context.js';
import { isTeam } from '../../orchestration/config.js';
import type { Threads } from '../api/threads.js';
import type { requestSchema } from '../request.js';
import type { Parts } from '../wiring/parts.js';
import { programFor } from './programs.js';
import { submitOnce } from './submit-once.js';

type Request = Omit<z.output<typeof requestSchema>, 'signal'>;

/** Turns requests into recorded tasks. Those on one thread are recorded in the order that they came. */
export class Intake {
  readonly #parts: Parts;
  readonly #threads: Threads;
  readonly #lines = new Lines();

  constructor(parts: Parts, threads: Threads) {
    this.#parts = parts;
    this.#threads = threads;
  }

  /** Gives the id of the request's task. */
  take(request: Request): Promise<string> {
    if (request.thread === undefined) return this.#record(request);

    // Recording takes several reads, which a later request could otherwise finish first.
    return this.#lines.join(JSON.stringify([request.user, request.thread]), () => this.#record(request));
  }

  async #record({ idempotencyKey, traceparent, ...asked }: Request): Promise<string> {
    const { agents, teams, scheduler, secrets, config, project } = this.#parts;
    const agent = agents.nameOf(asked.agent);
    if (isTeam(agents.configOf(agent))) await teams.check(agent);
    const kit = await agents.kitFor(agent);
    agents.check(agent, kit);

    const user = (await this.#threads.ownerOf(asked.thread, asked)) as string;
    const submission: Submission = {
      ...asked,
      ...(asked.context !== undefined && secrets.withhold({ context: asked.context })),
      input: secrets.redact(asked.input),
      history: asked.history && secrets.redact(asked.history),
      agent,
      user,
      speaker: user === asked.user ? undefined : asked.user,
      trace: readTraceparent(traceparent) ?? (config.telemetry && newTrace()),
      origin: config.origin,
      project,
      needs: kit.needs(agents.toolsOf(agent, kit)),
      skills: kit.skills,
    };
    const program = await programFor(this.#parts, submission, kit);
    if (idempotencyKey === undefined) return scheduler.submit(submission, program);
    return submitOnce(scheduler, submission, program, idempotencyKey);
  }
}
