/** What went wrong, as data: a stable `code`, a `message` naming the cause and a `hint` naming the fix. */
export interface Failure {
  code: string;
  message: string;
  hint: string;
}

/** The one error that Agent-Reach throws. Branch on `code`; `docs/errors.md` lists them. */
export class ReachError extends Error implements Failure {
  override readonly name = 'ReachError';
  readonly code: string;
  readonly hint: string;

  constructor(failure: Failure, options?: ErrorOptions) {
    super(failure.message, options);
    this.code = failure.code;
    this.hint = failure.hint;
  }
}

/** The message of anything that was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Turns anything thrown into plain data. An error that is not ours takes the code and hint of `otherwise`. */
export function failureOf(error: unknown, otherwise: Omit<Failure, 'message'>): Failure {
  const { code, hint } = error instanceof ReachError ? error : otherwise;
  return { code, message: messageOf(error), hint };
}

/** The error for any use of a runtime after `close`. */
export function runtimeClosed(): ReachError {
  return new ReachError({ code: 'runtime_closed', message: 'The runtime is closed.', hint: 'Create a new one.' });
}
