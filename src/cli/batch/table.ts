import { type JsonObject, ReachError } from '../../index.js';

/** One row of a batch. */
export interface Row {
  /** Where it is in the file, from 1. */
  line: number;
  values: JsonObject;
  /** Why it cannot be used. */
  problem?: string;
}

/** A batch file as it was read. */
export interface Table {
  columns: string[];
  rows: Row[];
  delimiter?: string;
}

/** The error for a file that cannot be a batch at all. */
export function badFile(message: string, hint: string): ReachError {
  return new ReachError({ code: 'invalid_batch', message, hint });
}
