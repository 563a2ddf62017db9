/*
 * Redaction knows only whole secrets. It must not look for parts: whoever can write a text could then guess a secret
 * one character at a time. So a part is dealt with where it would be made, while the whole can still be seen.
 */

const lists = new Set<readonly string[]>();
const owners = new FinalizationRegistry<readonly string[]>((list) => {
  lists.delete(list);
  useGuarded([...lists].flat());
});
let guarded: readonly string[] = [];

/** Has every cut in this thread watch for some secrets, for as long as their owner lives. */
export function guardCuts(owner: object, secrets: readonly string[]): void {
  lists.add(secrets);
  owners.register(owner, secrets);
  useGuarded([...lists].flat());
}

/** The secrets that cuts watch for. */
export function guardedSecrets(): readonly string[] {
  return guarded;
}

/** Sets them, as a worker thread does from its job. */
export function useGuarded(secrets: readonly string[]): void {
  guarded = [...new Set(secrets)];
}

/** A slice of a text, with stars for what it would keep of a secret that lies across either end. */
export function cut(text: string, start: number, end: number): string {
  if (start === 0 && end >= text.length) return text;
  let from = start;
  let to = end;
  for (const secret of guarded) {
    const first = startAcross(text, start, secret);
    const last = startAcross(text, end, secret);
    if (first >= 0) from = Math.max(from, Math.min(first + secret.length, end));
    if (last >= 0) to = Math.min(to, last);
  }
  to = Math.max(from, to);
  return '*'.repeat(from - start) + text.slice(from, to) + '*'.repeat(Math.max(end - to, 0));
}

/** Where a secret starts that has a part on each side of `at`, or -1. */
function startAcross(text: string, at: number, secret: string): number {
  if (at <= 0 || at >= text.length) return -1;
  const earliest = Math.max(at - secret.length + 1, 0);
  const found = text.slice(earliest, at + secret.length - 1).indexOf(secret);
  return found < 0 ? -1 : earliest + found;
}
