/** What a script may send out: characters of output, characters of arguments, and calls. */
export type Allowance = Record<'outputMb' | 'scriptMemoryMb' | 'calls', number>;

/** What the runtime tells a script engine. Each order is answered by reports that end in `idle`. */
export type Order =
  | { type: 'start'; code: string; now: number; seed: number; allowance: Allowance }
  /** The result of the oldest unanswered call, as JSON. */
  | { type: 'result'; json: string };

/** What a script engine tells the runtime. */
export type Report =
  | { type: 'ready' }
  | { type: 'call'; name: string; json: string }
  | { type: 'log' | 'return' | 'throw'; text: string }
  | { type: 'limit'; limit: keyof Allowance }
  /** Nothing is left to compute. If `reusable`, the script is over and the engine is fit for another. */
  | { type: 'idle'; reusable: boolean };

/** A script engine, in a worker or in another sandbox. It runs one script at a time. */
export interface Engine {
  send(order: Order): void;
  /** Gets every report, and `undefined` if the engine dies. */
  listener: (report: Report | undefined) => void;
  /** Gives the engine back. Unless `reusable`, it is ended, whatever it is doing. */
  release(reusable: boolean): Promise<void>;
}
