import { ReachError } from '../base/error.js';
import type { Payloads, StoredEvent } from '../journal/events.js';
import { askApproval } from '../task/ask.js';
import { Run } from '../task/run.js';
import type { PolicyConfig } from './config.js';
import { withoutInvisible } from './hidden.js';
import { readsLikeInstruction } from './injection.js';

type Kind = Payloads['alert.raised']['kind'];
type WorkingHours = NonNullable<PolicyConfig['alerts']['workingHours']>;

const WINDOW_MS = 600_000;
/** How many calls are compared with as many before them. */
const SPAN = 6;

/** Notices what is unusual, records it as an event, and holds the task if the policy says so. */
export class Alerts {
  readonly #policy: PolicyConfig;
  /** When each user was last refused or made a change. The key that was touched last comes last. */
  readonly #recent = new Map<string, number[]>();

  constructor(policy: PolicyConfig) {
    this.#policy = policy;
  }

  /** Looks at a task's input, before any model does. */
  async screen(run: Run): Promise<void> {
    if (!readsLikeInstruction(withoutInvisible(run.task.input))) return;
    const message = "The input reads like an attempt to override the agent's instructions.";
    this.#raise(run, 'injection', message);
    if (this.#policy.injection === 'record') return this.hold(run);
    throw new ReachError({ code: 'input_blocked', message, hint: 'Reword it, or set `policy.injection` to record.' });
  }

  /** Looks at a call that has just ended. */
  watch(run: Run, { name, status, error, suspicious }: StoredEvent<'tool.finished'>): void {
    const { denials, bulk, workingHours, entropy } = this.#policy.alerts;
    const started = run.recorded('tool.started');
    if (suspicious) this.#raise(run, 'injection', `The result of ${name} reads like instructions to the model.`);
    if (status === 'denied' && isOverreach(run, error?.code) && this.#reaches(run, 'denials', denials)) {
      this.#raise(
        run,
        'denials',
        `${denials} calls were refused within ten minutes, the last ${name} (${error?.code}).`,
      );
    }
    const changesAfterHours = started && started.effect !== 'read' && workingHours && !isWorking(workingHours);
    if (changesAfterHours && this.#reaches(run, 'afterHours', bulk)) {
      this.#raise(run, 'afterHours', `${bulk} changes were made within ten minutes, outside working hours.`);
    }
    const rise = started ? entropyRise(run) : 0;
    if (rise >= entropy)
      this.#raise(run, 'entropy', `The entropy of the choice of tools rose by ${rise.toFixed(1)} bits.`);
  }

  /** Whether any alert can hold a task. */
  get pauses(): boolean {
    return this.#policy.alerts.pause.length > 0;
  }

  /** Waits until a person has let the task go on after each alert that pauses it. A refusal cancels the task. */
  async hold(run: Run): Promise<void> {
    const { execution, activity, events, task } = run;
    if (task.call || task.rollback) return;
    for (const alert of events.filter((event) => event.type === 'alert.raised' && event.pause)) {
      const { kind, message, path } = alert as StoredEvent<'alert.raised'>;
      await new Run(execution, path, activity).perform(async (step) => {
        const request = { tool: 'continue_task', args: { alert: kind }, reason: `Paused: ${message}` };
        const { decision } = await askApproval(step, { ...request, approvers: this.#policy.approvals.approvers });
        if (decision === 'deny') execution.stop({ kind: 'cancelled' });
      });
    }
  }

  #raise(run: Run, kind: Kind, message: string): void {
    const pause = this.#policy.alerts.pause.includes(kind) || undefined;
    run.branch(`alert/${kind}`).recordOnce('alert.raised', { kind, message, pause });
  }

  /** Counts one more for the user, over all their tasks in this process. Reaching the limit starts the count again. */
  #reaches(run: Run, kind: Kind, limit: number): boolean {
    const key = `${kind} ${run.task.speaker ?? run.task.user}`;
    const since = Date.now() - WINDOW_MS;
    const times = [...(this.#recent.get(key) ?? []).filter((at) => at > since), Date.now()];
    this.#recent.delete(key);
    for (const [other, old] of this.#recent) {
      if ((old.at(-1) ?? 0) > since) break;
      this.#recent.delete(other);
    }
    if (times.length < limit) this.#recent.set(key, times);
    return times.length >= limit;
  }
}

/** A site that answers 403 has refused us, which is no sign that the agent is reaching beyond its grant. */
function isOverreach(run: Run, code: string | undefined): boolean {
  return !run.recorded('tool.started') || code === 'network_denied';
}

function isWorking({ from, to, days, timeZone }: WorkingHours): boolean {
  const format = { timeZone, weekday: 'short', hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const;
  const [day, time = ''] = new Date().toLocaleString('en-US', format).toLowerCase().split(/,?\s/);
  const isInShift = from <= to ? time >= from && time < to : time >= from || time < to;
  return isInShift && days.some((working) => working === day);
}

/** Compares the task's last calls with those before them. One jump makes one alert. */
function entropyRise({ events, execution }: Run): number {
  if (execution.journal.meter.usage.toolCalls < 2 * SPAN) return 0;
  const names: string[] = [];
  for (let at = events.length - 1; at >= 0 && names.length < 2 * SPAN; at--) {
    const event = events[at] as StoredEvent;
    if (event.type === 'alert.raised' && event.kind === 'entropy') return 0;
    if (event.type === 'tool.finished') names.push(event.name);
  }
  return names.length < 2 * SPAN ? 0 : entropyOf(names.slice(0, SPAN)) - entropyOf(names.slice(SPAN));
}

function entropyOf(names: string[]): number {
  const shares = [...new Set(names)].map((name) => names.filter((other) => other === name).length / names.length);
  return -shares.reduce((sum, share) => sum + share * Math.log2(share), 0);
}
