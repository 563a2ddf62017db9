import { digest } from '../journal/chain.js';
import type { Fault } from './chain-check.js';
import type { Checkpoint, Checkpoints, Seal } from './checkpoints.js';
import type { Head } from './signer.js';

/** What the checkpoints say, as far as their signatures hold. */
export interface Signed {
  checkpoints: number;
  seals: Map<string, Seal[]>;
  erased: Set<string>;
  faults: Fault[];
}

/** Reads and checks every checkpoint. Both the head beside the key and any that was kept elsewhere must be among them. */
export async function readSigned(checkpoints: Checkpoints, kept?: Head): Promise<Signed> {
  const { signer } = checkpoints;
  const heads = [signer.readHead(), kept].filter((head) => head !== undefined);
  const signed: Signed = { checkpoints: 0, seals: new Map(), erased: new Set(), faults: [] };
  const fault = (code: Fault['code'], message: string): number => signed.faults.push({ code, message });
  if (heads.some(({ publicKey }) => publicKey !== signer.publicKey)) {
    fault('key_changed', `The key in ${signer.file} is missing, or is not the one that signed the head.`);
  }

  let last = { number: 0, digest: '' };
  for await (const { number, body, signature } of checkpoints.rows()) {
    const before = last;
    last = { number, digest: digest(body) };
    signed.checkpoints++;
    if (!signer.signed(body, signature)) {
      fault('checkpoint_changed', `Checkpoint ${number} does not bear the signature of the key.`);
      continue;
    }
    const checkpoint: Checkpoint = JSON.parse(body);
    if (checkpoint.previous !== before.digest || checkpoint.number !== number) {
      fault('checkpoint_missing', `Checkpoint ${number} does not follow the one before it.`);
    }
    if (heads.some((head) => head.number === number && head.digest !== last.digest)) {
      fault('checkpoint_changed', `Checkpoint ${number} is not the one that the head names.`);
    }
    add(signed, checkpoint);
  }

  const newest = Math.max(0, ...heads.map(({ number }) => number));
  if (newest > last.number)
    fault('checkpoint_missing', `The head is checkpoint ${newest}, and the store ends at ${last.number}.`);
  if (heads.length === 0 && last.number > 0) fault('checkpoint_missing', `The head, ${signer.file}.head, is missing.`);
  return signed;
}

function add({ seals, erased }: Signed, checkpoint: Checkpoint): void {
  for (const seal of checkpoint.seals) {
    const earlier = seals.get(seal[0]);
    if (earlier) earlier.push(seal);
    else seals.set(seal[0], [seal]);
  }
  for (const [task] of checkpoint.erased?.tasks ?? []) erased.add(task);
}
