const given = new Set<string>();

/** Gives a process warning that users can filter by its type and `code`. docs/errors.md lists the codes. */
export function warn(code: string, message: string): void {
  process.emitWarning(message, { type: 'AgentReachWarning', code });
}

/** The same, once for each message. */
export function warnOnce(code: string, message: string): void {
  if (given.has(message)) return;
  given.add(message);
  warn(code, message);
}
