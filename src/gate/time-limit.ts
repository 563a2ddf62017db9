import { type Context, createContext, Script } from 'node:vm';

let call: { script: Script; context: Context } | undefined;

/** Runs synchronous work, and gives `undefined` if it had to be stopped, even in the middle of a regular expression. */
export function withinCpuTime<T>(ms: number, work: () => T): T | undefined {
  call ??= { script: new Script('work()'), context: createContext() };
  const before = process.cpuUsage();
  for (;;) {
    try {
      return call.script.runInContext(Object.assign(call.context, { work }), { timeout: ms });
    } catch (error) {
      if (Object(error).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
      // The limit is on the clock, and a busy machine may have given the work little of that time.
      if (process.cpuUsage(before).user > ms * 500) return undefined;
    }
  }
}
