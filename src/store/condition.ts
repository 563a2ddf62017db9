import type { Parameter } from './database.js';

/** A piece of SQL, with the values of its marks. */
export interface Condition {
  sql: string;
  values: Parameter[];
}

/** The condition that all of some tests hold. Every `?` in a test stands for its value, and one with none is left out. */
export function allOf(tests: Record<string, Parameter | undefined>): Condition {
  const given = Object.entries(tests).filter((test): test is [string, Parameter] => test[1] !== undefined);
  return {
    sql: given.map(([test]) => test).join(' AND ') || '1 = 1',
    values: given.flatMap(([test, value]) => Array.from(test.matchAll(/\?/g), () => value)),
  };
}
