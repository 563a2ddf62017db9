import { z } from 'zod';
import type { Failure } from '../base/error.js';

/** Bytes in a megabyte, as the limits count them. */
export const MB = 2 ** 20;

/** What one run may use. What is left out takes its default. */
export const limitsConfig = z.strictObject({
  /** Time on the clock, and also of CPU. A script's clock stops while it waits for a tool. */
  seconds: z.number().positive().max(86_400).optional(),
  memoryMb: z.int().min(32).optional(),
  /** The memory of a WASM script. */
  scriptMemoryMb: z.int().min(32).max(2048).optional(),
  processes: z.int().min(1).optional(),
  /** Of everything printed or returned. */
  outputMb: z.number().positive().max(256).optional(),
  /** Of any one file written. */
  fileMb: z.int().min(1).optional(),
});

/** What one run may use. `seconds` is `Infinity` for a server. */
export type Limits = Required<z.infer<typeof limitsConfig>>;

/** The limits where nothing else is said. */
export const DEFAULT_LIMITS: Limits = {
  seconds: 30,
  memoryMb: 512,
  scriptMemoryMb: 128,
  processes: 64,
  outputMb: 4,
  fileMb: 1024,
};

/** The name of a limit. */
export type Limit = keyof Limits;

type Breach = [code: string, cause: string, hint: string];

const MEMORY: Breach = [
  'sandbox_memory',
  'needed more than # MB of memory',
  'Work through the data in smaller pieces.',
];

const BREACHES: Record<Limit, Breach> = {
  seconds: ['sandbox_timeout', 'ran for more than # s', 'Look for an endless loop, or do less at a time.'],
  memoryMb: MEMORY,
  scriptMemoryMb: MEMORY,
  processes: ['sandbox_processes', 'started more than # processes', 'Run fewer things at once.'],
  outputMb: ['sandbox_output', 'gave more than # MB of output', 'Give a summary, or save the rest in a file.'],
  fileMb: ['sandbox_file_size', 'wrote a file of more than # MB', 'Write less, or split the file.'],
};

/** Says that code was stopped for passing a limit. */
export function breach(limit: Limit, limits: Limits): Failure {
  const [code, cause, hint] = BREACHES[limit];
  return { code, message: `The code was stopped: it ${cause.replace('#', String(limits[limit]))}.`, hint };
}
