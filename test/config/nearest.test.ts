import { createRuntime } from 'agent-reach';
import { expect, test } from 'vitest';

const hintFor = (options) => createRuntime(options).catch((error) => error.hint);

test('a misspelt key gets the nearest one, in any case', async () => {
  expect(await hintFor({ modle: 'a/b' })).toBe('Did you mean "model"?');
  expect(await hintFor({ MCP: {} })).toBe('Did you mean "mcpServers"?');
});

test('a key that is like none gets no guess, but the choices if they are few', async () => {
  expect(await hintFor({ 模型: 'a/b' })).toBe('None is spelt like it.');
  expect(await hintFor({ network: { proxy: 'x' } })).toBe('The choices are: allow, public, trusted.');
});
