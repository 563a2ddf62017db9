import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import type { Presence } from '../presence.js';
import { isBusy, storeError } from './errors.js';

/** A younger file may belong to a holder that has made it and not yet locked it. */
const SWEEP_AFTER_MS = 60_000;

/**
 * Each holder keeps a file locked, and the system drops the lock the moment its process dies.
 * Unlike a process id, that cannot be mistaken after a reboot or between containers.
 */
export class FileLockPresence implements Presence {
  readonly #folder: string;
  readonly #name = randomUUID();
  #lock: DatabaseSync | undefined;

  constructor(folder: string) {
    this.#folder = folder;
  }

  holder(): string {
    this.#lock ??= this.#takeLock();
    return this.#name;
  }

  async isAlive(holder: string): Promise<boolean> {
    return isLocked(join(this.#folder, holder));
  }

  async close(): Promise<void> {
    if (!this.#lock) return;
    this.#lock.close();
    rmSync(join(this.#folder, this.#name), { force: true });
  }

  #takeLock(): DatabaseSync {
    try {
      this.#sweep();
      const lock = new DatabaseSync(join(this.#folder, this.#name));
      lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
      return lock;
    } catch (error) {
      throw storeError(error, this.#folder);
    }
  }

  #sweep(): void {
    for (const name of readdirSync(this.#folder)) {
      const file = join(this.#folder, name);
      const madeAt = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
      if (Date.now() - madeAt > SWEEP_AFTER_MS && !isLocked(file)) rmSync(file, { force: true });
    }
  }
}

function isLocked(file: string): boolean {
  let probe: DatabaseSync | undefined;
  try {
    probe = new DatabaseSync(file, { readOnly: true });
    probe.exec('PRAGMA schema_version');
    return false;
  } catch (error) {
    if (isBusy(error)) return true;
    if (existsSync(file)) throw storeError(error, file);
    return false;
  } finally {
    probe?.close();
  }
}
