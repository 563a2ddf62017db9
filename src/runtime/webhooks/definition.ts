import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import type { z } from 'zod';
import type { Signer } from '../../audit/signer.js';
import { ReachError } from '../../base/error.js';
import type { JsonObject } from '../../base/json.js';
import type { webhookConfig } from '../../config/webhook.js';

/** Where a webhook is sent, and which events. */
export type Target = z.output<typeof webhookConfig>;

/** All that it takes to send a webhook. One with `push` follows a single task for a protocol, which words its body. */
export type Definition = Target & { secret: string; headers?: Record<string, string>; push?: JsonObject };

/** `sealed` is all the rest: nonce, ciphertext and tag, in base64. This is a stored format. */
type Stored = Target & { sealed: [nonce: string, ciphertext: string, tag: string] };

const CIPHER = 'aes-256-gcm';
const PURPOSE = 'agent-reach webhooks 1';
const NONCE_BYTES = 12;

/** A definition as the store keeps it. Its credentials open only with the audit key, and only for this URL. */
export function seal({ url, events, ...credentials }: Definition, signer: Signer): string {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, signer.derive(PURPOSE), nonce).setAAD(Buffer.from(url));
  const ciphertext = Buffer.concat([cipher.update(JSON.stringify(credentials)), cipher.final()]);
  const sealed = [nonce, ciphertext, cipher.getAuthTag()].map((bytes) => bytes.toString('base64'));
  return JSON.stringify({ url, events, sealed });
}

/** The definition that `seal` was given. */
export function unseal(stored: string, signer: Signer): Definition {
  const { url, events, sealed }: Stored = JSON.parse(stored);
  const [nonce, ciphertext, tag] = sealed.map((text) => Buffer.from(text, 'base64')) as [Buffer, Buffer, Buffer];
  const key = signer.derive(PURPOSE);
  try {
    const decipher = createDecipheriv(CIPHER, key, nonce, { authTagLength: 16 });
    decipher.setAAD(Buffer.from(url)).setAuthTag(tag);
    return { url, events, ...JSON.parse(Buffer.concat([decipher.update(ciphertext), decipher.final()]).toString()) };
  } catch (cause) {
    const message =
      "The webhook's secret cannot be read: the audit key is not the one that sealed it, or it was changed.";
    const hint = 'Restore the key from a backup, or delete the webhook and make it again.';
    throw new ReachError({ code: 'audit_key_unusable', message, hint }, { cause });
  }
}
