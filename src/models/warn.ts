const given = new Set<string>();

/** Gives a process warning, once for each message. */
export function warnOnce(code: string, message: string): void {
  if (given.has(message)) return;
  given.add(message);
  process.emitWarning(message, { type: 'AgentReachWarning', code });
}
