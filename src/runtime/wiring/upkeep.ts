import { messageOf } from '../../base/error.js';
import { warn } from '../../base/warn.js';
import { Approvals } from '../api/approvals.js';
import { Audit } from '../api/audit.js';
import type { Parts } from './parts.js';

const MINUTE_MS = 60_000;
const PRUNE_EVERY_MS = 24 * 60 * MINUTE_MS;

/** What a runtime does as time passes: it expires approvals and erases old tasks. It never keeps a process alive. */
export class Upkeep {
  readonly #parts: Parts;
  readonly #timer: NodeJS.Timeout;
  #round: Promise<void> | undefined;
  #prunedAt = 0;

  constructor(parts: Parts) {
    this.#parts = parts;
    const everyMs = Math.min(MINUTE_MS, parts.config.policy.approvals.expireSeconds * 1000);
    this.#timer = setInterval(() => {
      this.#round ??= this.#work()
        .catch((error) => warn('upkeep_failed', `Upkeep failed, and will be tried again: ${messageOf(error)}`))
        .finally(() => {
          this.#round = undefined;
        });
    }, everyMs).unref();
  }

  async stop(): Promise<void> {
    clearInterval(this.#timer);
    await this.#round;
  }

  async #work(): Promise<void> {
    const { origin, audit } = this.#parts.config;
    // A command would leave the tasks that it woke half done.
    if (origin === 'cli') return;
    await new Approvals(this.#parts).expire();
    if (audit.retentionDays === undefined || Date.now() - this.#prunedAt < PRUNE_EVERY_MS) return;
    await new Audit(this.#parts).prune();
    this.#prunedAt = Date.now();
  }
}
