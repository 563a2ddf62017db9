/**
 * Runs in QuickJS before each script, and gives it `tools`, `console` and a seeded `Math.random`. Only strings
 * cross to the host, so a script that tampers with the built-ins can confuse no one but itself.
 */
export const PRELUDE = `(send, seed) => {
  const { parse, stringify } = JSON;
  const waiting = [];
  const plain = (key, value) => {
    if (typeof value === 'bigint' || value instanceof Error) return String(value);
    if (value instanceof Map) return Object.fromEntries(value);
    return value instanceof Set ? [...value] : value;
  };
  const show = (value) => typeof value === 'string' ? value : stringify(value, plain) ?? String(value);
  const log = (...values) => send('log', stringify(values.map(show).join(' ')));
  const call = (name, args = {}) => new Promise((resolve, reject) => {
    send('call', stringify(args) ?? '{}', name);
    waiting.push({ name, resolve, reject });
  });

  globalThis.console = { log, info: log, warn: log, error: log, debug: log };
  globalThis.tools = new Proxy({}, {
    get: (_, name) => typeof name === 'string' && name !== 'then' && name !== 'toJSON'
      ? (args) => call(name, args)
      : undefined,
  });
  Math.random = () => {
    seed = (seed + 0x9e3779b9) | 0;
    let bits = Math.imul(seed ^ (seed >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };

  const fail = (error) => {
    const line = /script:(\\d+)/.exec(error?.stack)?.[1];
    send('throw', stringify((error instanceof Error ? error : show(error)) + (line ? ' (line ' + line + ')' : '')));
  };
  return {
    fail,
    start: async (script) => {
      try {
        const value = await script();
        send('return', stringify(value, plain) ?? '');
      } catch (error) {
        fail(error);
      }
    },
    deliver: (json) => {
      const { status, data, error } = parse(json);
      const { name, resolve, reject } = waiting.shift();
      if (status === 'ok') return resolve(data);
      const message = (name + ': ' + error.message + ' ' + error.hint).trim();
      reject(Object.assign(new Error(message), { status, code: error.code }));
    },
  };
}`;
