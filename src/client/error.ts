import { type Failure, ReachError } from '../base/error.js';

/** An error that the server answered with. */
export class ApiError extends ReachError {
  readonly status: number;
  /** After a 429 or 503, how long the server asks us to wait. */
  readonly retryAfterMs: number | undefined;

  constructor(failure: Failure, status: number, retryAfterMs?: number) {
    super(failure);
    this.status = status;
    this.retryAfterMs = retryAfterMs;
  }
}

/** The error in a response, which may come from a proxy and so be anything. */
export async function errorOf(response: Response): Promise<ApiError> {
  const { status, headers } = response;
  const problem = (await response.json().catch(() => null)) as Partial<Record<string, string>> | null;
  const { code = 'http_error', detail = `The server answered ${status}.`, hint = 'Check the URL.' } = problem ?? {};
  return new ApiError({ code, message: detail, hint }, status, Number(headers.get('retry-after')) * 1000 || undefined);
}
