import {
  createPrivateKey,
  createPublicKey,
  generateKeyPairSync,
  hkdfSync,
  type KeyObject,
  randomUUID,
  sign,
  verify,
} from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf, ReachError } from '../base/error.js';

/** The newest checkpoint, and the key that signed it. Whoever holds it can tell that nothing before it has changed. */
export interface Head {
  number: number;
  digest: string;
  /** Ed25519, as base64 of its SPKI form. */
  publicKey: string;
}

/** What the audit keeps outside the database: its key, and beside that its head. */
export class Signer {
  readonly file: string;
  #key: KeyObject | undefined;

  constructor(file: string) {
    this.file = file;
  }

  /** Absent until something has been signed. */
  get publicKey(): string | undefined {
    const key = this.#load();
    return key && createPublicKey(key).export({ type: 'spki', format: 'der' }).toString('base64');
  }

  /** Makes the key unless there is one, and gives its public half. */
  create(): string {
    if (!this.#load()) this.#create();
    return this.publicKey as string;
  }

  sign(text: string): string {
    return sign(null, Buffer.from(text), this.#load() ?? this.#create()).toString('base64');
  }

  /** A 256-bit key for another purpose, which tells nothing of this one. It is the same on every node of a cluster. */
  derive(purpose: string): Buffer {
    const { d: seed = '' } = (this.#load() ?? this.#create()).export({ format: 'jwk' });
    return Buffer.from(hkdfSync('sha256', Buffer.from(seed, 'base64url'), '', purpose, 32));
  }

  signed(text: string, signature: string): boolean {
    const key = this.#load();
    return key !== undefined && verify(null, Buffer.from(text), key, Buffer.from(signature, 'base64'));
  }

  readHead(): Head | undefined {
    return read(`${this.file}.head`, JSON.parse);
  }

  writeHead(head: Omit<Head, 'publicKey'>): void {
    place(`${this.file}.head`, `${JSON.stringify({ ...head, publicKey: this.publicKey })}\n`, renameSync);
  }

  #load(): KeyObject | undefined {
    this.#key ??= read(this.file, createPrivateKey);
    return this.#key;
  }

  #create(): KeyObject {
    const pem = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
    try {
      mkdirSync(dirname(this.file), { recursive: true, mode: 0o700 });
      // Unlike a rename, a link never replaces the key of a process that was quicker.
      place(this.file, pem.toString(), linkSync);
    } catch (error) {
      if (!existsSync(this.file))
        throw unusable(this.file, error, 'Set `data` or `audit.key` to a place that this user can write.');
    }
    return this.#load() as KeyObject;
  }
}

function read<T>(file: string, parse: (text: string) => T): T | undefined {
  try {
    return existsSync(file) ? parse(readFileSync(file, 'utf8')) : undefined;
  } catch (cause) {
    throw unusable(file, cause, 'Restore it from a backup.');
  }
}

function unusable(file: string, cause: unknown, hint: string): ReachError {
  const message = `The audit's file ${file} cannot be used: ${messageOf(cause)}`;
  return new ReachError({ code: 'audit_key_unusable', message, hint }, { cause });
}

function place(file: string, content: string, move: (from: string, to: string) => void): void {
  const draft = `${file}.${randomUUID()}.key`;
  try {
    writeFileSync(draft, content, { mode: 0o600, flush: true });
    move(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}
