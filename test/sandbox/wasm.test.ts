import { expect, test } from 'vitest';
import { makeSandboxes, startServer } from './sandboxes.js';

const ok = (data) => ({ status: 'ok', data, durationMs: Math.random() });
const echo = async (_name, args) => ok(args);

test.each([
  ['return 6 * 7 // done', 42],
  ['return "你好\\0😀"', '你好\0😀'],
  ['return [new Map([["a", 1n]]), new Set([2])]', [{ a: '1' }, [2]]],
  ['return null', null],
  ['1234 * 5678;', 7006652],
  ['const unused = 1', undefined],
])('%s gives its value', async (code, value) => {
  expect(await makeSandboxes().evaluate(code)).toEqual({ value, logs: [] });
});

test.each([
  ['const a = 1;\nnull.x', /^TypeError: .* \(line 2\)$/],
  ['\n\nreturn (', /^SyntaxError: /],
  ['throw { why: "plain" }', /"why":"plain"/],
  ['const f = () => f(); f()', /stack overflow/],
  ['await new Promise(() => {})', /nothing will settle/],
  ['const a = {}; a.a = a; return a', /circular|stack overflow/],
  ['JSON.parse("[".repeat(1e6))', /stack/],
])('%j fails with its cause', async (code, message) => {
  const { evaluate } = makeSandboxes();
  expect((await evaluate(code)).failure).toMatchObject({
    code: 'script_error',
    message: expect.stringMatching(message),
  });
  expect((await evaluate('return 1')).value).toBe(1);
});

test('there is no way to files or the network', async () => {
  const server = await startServer();
  const { evaluate, at } = makeSandboxes({ content: { '.reach/reach.db': 'SECRET' } });
  const attempts = [
    `require('fs').writeFileSync('${at('new')}', 'x')`,
    `return (await import('node:fs')).readFileSync('${at('.reach/reach.db')}')`,
    `await import('std')`,
    `await fetch('http://${server.host}')`,
    `console.log.constructor('return process')()`,
  ];
  for (const code of attempts) expect((await evaluate(code)).failure.message).toMatch(/not defined|could not load/);
  expect(server.connections).toBe(0);
});

test.each([
  ['an endless loop', 'for (;;);', 'sandbox_timeout', 0.2],
  ['a slow built-in', '/(a+)+$/.test("a".repeat(60) + "!")', 'sandbox_timeout', 0.2],
  ['a loop of promises', 'for (;;) await 1', 'sandbox_timeout', 0.2],
  ['a hog of buffers', 'const kept = []; for (;;) kept.push(new Uint8Array(1e6))', 'sandbox_memory'],
  ['a hog of small objects', 'let kept; for (;;) kept = { kept }', 'sandbox_memory'],
  ['one huge string', '"x".repeat(2 ** 29)', 'sandbox_memory'],
  ['a flood of logs', 'for (;;) console.log()', 'sandbox_output'],
  ['a huge result', 'return "x".repeat(1e6)', 'sandbox_output'],
  ['an endless chain of calls', 'for (;;) await tools.echo()', 'sandbox_calls'],
])('%s is stopped, and the next script runs', async (_, code, expected, seconds = 30) => {
  const { evaluate } = makeSandboxes({ config: { limits: { seconds, scriptMemoryMb: 32, outputMb: 0.1 } } });
  expect((await evaluate(code, { call: echo })).failure?.code).toBe(expected);
  if (seconds === 30) expect((await evaluate('return 1')).value).toBe(1);
});

test('a script that is stopped starts none of its last calls', async () => {
  const calls = [];
  const result = await makeSandboxes().evaluate('for (;;) tools.send()', { call: (name) => calls.push(name) });
  expect([result.failure.code, calls]).toEqual(['sandbox_calls', []]);
});

test('a script inherits nothing from the one before', async () => {
  const { evaluate } = makeSandboxes();
  await evaluate('globalThis.left = 1; Array.prototype.map = null');
  expect((await evaluate('return [typeof left].map(String)')).value).toEqual(['undefined']);
});

test('the clock and the random numbers are the given ones', async () => {
  const { evaluate } = makeSandboxes();
  const code = 'return [new Date().toISOString(), Date.now(), Math.random(), Math.random()]';
  const { value } = await evaluate(code);
  expect(value.slice(0, 2)).toEqual(['2001-09-09T01:46:40.000Z', 1e12]);
  expect(value[2]).not.toBe(value[3]);
  expect((await evaluate(code)).value).toEqual(value);
  expect((await evaluate(code, { seed: 2 })).value[2]).not.toBe(value[2]);
});

test('calls overlap, and their results arrive in the order of the calls', async () => {
  const finishers = [];
  const call = (_name, args) =>
    new Promise((resolve) => {
      finishers.unshift(() => resolve(ok(args.n)));
      if (finishers.length === 3) for (const finish of finishers) setImmediate(finish);
    });
  const code = 'await Promise.all([1, 2, 3].map(async (n) => console.log("got", await tools.slow({ n }))))';
  expect((await makeSandboxes().evaluate(code, { call })).logs).toEqual(['got 1', 'got 2', 'got 3']);
});

test('a failed call throws in the script', async () => {
  const call = async () => ({ status: 'denied', error: { code: 'no', message: 'Not yours.', hint: 'Ask.' } });
  const code = 'try { await tools.pay() } catch (e) { return [e.status, e.code, e.message] }';
  expect((await makeSandboxes().evaluate(code, { call })).value).toEqual(['denied', 'no', 'pay: Not yours. Ask.']);
});

test('an abort ends a script that waits for a call', async () => {
  const { evaluate, abort } = makeSandboxes();
  const call = () => new Promise(() => abort.abort(new Error('parked')));
  await expect(evaluate('await tools.ask()', { call })).rejects.toThrow('parked');
});

test('more scripts than run at once all finish', async () => {
  const { evaluate } = makeSandboxes();
  const results = await Promise.all(Array.from({ length: 40 }, (_, n) => evaluate(`return ${n}`)));
  expect(results.map(({ value }) => value)).toEqual([...results.keys()]);
});
