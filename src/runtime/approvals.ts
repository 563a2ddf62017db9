import { ReachError } from '../base/error.js';
import type { Payloads } from '../journal/events.js';
import type { Approval } from '../journal/task.js';
import type { Parts } from './parts.js';
import type { Actor } from './request.js';
import { TaskHandle } from './task-handle.js';

/** `reach.approvals`. An answer carries only an id and a decision: the call itself never leaves the store. */
export class Approvals {
  readonly #parts: Parts;

  /** @internal */
  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** The calls that wait for a person, oldest first. */
  async list({ user }: Actor = {}): Promise<Approval[]> {
    return (await this.#parts.store.inbox.pending({ kind: 'approval', user })) as Approval[];
  }

  /** Lets the call run and resumes its task. Only the first answer counts; a later one throws `approval_not_found`. */
  approve(id: string, actor: Actor = {}): Promise<TaskHandle> {
    return this.#answer({ id, decision: 'approve' }, actor);
  }

  /** Refuses the call and resumes its task. The model is told the reason. */
  deny(id: string, reason?: string, actor: Actor = {}): Promise<TaskHandle> {
    return this.#answer({ id, decision: 'deny', reason }, actor);
  }

  async #answer(decision: Omit<Payloads['approval.answered'], 'by'>, { user }: Actor): Promise<TaskHandle> {
    const { store, scheduler } = this.#parts;
    const [approval] = await store.inbox.pending({ kind: 'approval', id: String(decision.id), user });
    const payload = { ...decision, by: user ?? 'local' };
    if (approval && (await scheduler.answer(approval.taskId, { type: 'approval.answered', payload }))) {
      return new TaskHandle(this.#parts, approval.taskId);
    }
    throw new ReachError({
      code: 'approval_not_found',
      message: `No approval ${decision.id} is waiting. It may have been answered already, or its task may have ended.`,
      hint: 'See `reach approvals list`.',
    });
  }
}
