import { ReachError } from '../../base/error.js';
import type { Payloads } from '../../journal/events.js';
import type { Approval } from '../../journal/task.js';
import type { Actor } from '../request.js';
import type { Parts } from '../wiring/parts.js';
import { TaskHandle } from './task-handle.js';

type Decision = Omit<Payloads['approval.answered'], 'id'>;

const EXPIRY: Decision = { decision: 'deny', expired: true, by: '(expiry)' };

/** `reach.approvals`. An answer carries only an id and a decision: the call itself never leaves the store. */
export class Approvals {
  readonly #parts: Parts;

  /** @internal */
  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** The calls that wait for a person, oldest first. A user sees their own, and those that their roles may answer. */
  async list(actor: Actor = {}): Promise<Approval[]> {
    return (await this.#visible(actor)).filter((approval) => !hasExpired(approval));
  }

  /**
   * Lets the call run and resumes its task. Only the first answer counts; a later one throws `approval_not_found`.
   * For a `dangerous` call, `confirm` says whether the person gave a second yes. The policy may demand that it is said.
   */
  async approve(id: string, { confirm, ...actor }: Actor & { confirm?: boolean } = {}): Promise<TaskHandle> {
    const approval = await this.#find(id, actor);
    if (actor.user !== undefined && approval.approvers && !this.#isApprover(approval, actor)) {
      const message = `Approval ${id} takes one of these roles: ${approval.approvers.join(', ')}.`;
      throw new ReachError({ code: 'approval_forbidden', message, hint: 'Ask someone who holds one, or deny it.' });
    }
    const isConfirmed = confirm ?? !this.#parts.config.policy.approvals.confirm;
    if (approval.dangerous && isConfirmed !== true) {
      const message = `${approval.tool} is dangerous, so approving it takes a second confirmation.`;
      throw new ReachError({
        code: 'confirmation_required',
        message,
        hint: 'Check the call, then approve with `confirm`.',
      });
    }
    return this.#answer(approval, { decision: 'approve', by: nameOf(actor) });
  }

  /** Refuses the call and resumes its task. The model is told the reason. */
  async deny(id: string, reason?: string, actor: Actor = {}): Promise<TaskHandle> {
    const told = reason && this.#parts.secrets.redact(reason);
    return this.#answer(await this.#find(id, actor), { decision: 'deny', reason: told, by: nameOf(actor) });
  }

  /** @internal Denies the calls that nobody answered in time, but for those from a terminal, which nobody is watching. */
  async expire(): Promise<void> {
    for (const approval of (await this.#visible({})).filter(hasExpired)) {
      const task = await this.#parts.store.tasks.get(approval.taskId);
      if (task?.origin !== 'cli') await this.#send(approval, EXPIRY);
    }
  }

  async #visible(actor: Actor, id?: string): Promise<Approval[]> {
    const pending = (user?: string): Promise<Approval[]> =>
      this.#parts.store.inbox.pending({ kind: 'approval', id, user }) as Promise<Approval[]>;
    const own = await pending(actor.user);
    const { rules, approvals } = this.#parts.config.policy;
    if (actor.user === undefined || ![approvals, ...rules].some((terms) => this.#isApprover(terms, actor))) return own;

    const ids = new Set(own.map((approval) => approval.id));
    return (await pending()).filter((approval) => ids.has(approval.id) || this.#isApprover(approval, actor));
  }

  #isApprover({ approvers }: { approvers?: string[] }, { user = '', roles }: Actor): boolean {
    return this.#parts.gate.policy.rolesOf({ user, roles }).some((role) => approvers?.includes(role));
  }

  async #find(id: string, actor: Actor): Promise<Approval> {
    const [approval] = await this.#visible(actor, String(id));
    if (!approval) throw notFound(id);
    if (!hasExpired(approval)) return approval;
    await this.#send(approval, EXPIRY);
    const message = `Approval ${id} has expired, so its call did not run.`;
    const hint = `Its task goes on without it. If that was started at a terminal: reach tasks resume ${approval.taskId}`;
    throw new ReachError({ code: 'approval_expired', message, hint });
  }

  async #answer(approval: Approval, decision: Decision): Promise<TaskHandle> {
    if (!(await this.#send(approval, decision))) throw notFound(approval.id);
    return new TaskHandle(this.#parts, approval.taskId);
  }

  #send({ id, taskId }: Approval, decision: Decision): Promise<boolean> {
    return this.#parts.scheduler.answer(taskId, { type: 'approval.answered', payload: { id, ...decision } });
  }
}

function nameOf({ user, operator = 'local' }: Actor): string {
  return user ?? operator;
}

function hasExpired({ expiresAt }: Approval): boolean {
  return expiresAt !== undefined && expiresAt <= Date.now();
}

function notFound(id: string): ReachError {
  return new ReachError({
    code: 'approval_not_found',
    message: `No approval ${id} is waiting. It may have been answered already, or its task may have ended.`,
    hint: 'See `reach approvals list`.',
  });
}
