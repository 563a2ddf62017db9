import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { serve } from '../network/serve.js';
import { oneTool, skillProject } from '../skills/project.js';

const SLOW = '^(a+)+$';
/** Takes many seconds to be refused by that pattern. */
const HARD = `${'a'.repeat(32)}!`;
const GIVEN_UP = { error: { code: 'invalid_arguments', message: expect.stringContaining('too long to check') } };

test.each([
  ['pattern', { properties: { word: { type: 'string', pattern: SLOW } } }, (word) => ({ word })],
  ['patternProperties', { patternProperties: { [SLOW]: {} }, additionalProperties: false }, (word) => ({ [word]: 1 })],
])("a slow `%s` in a skill's schema is given up on, and still checks other calls", async (_, schema, argsOf) => {
  const tool = { input: { type: 'object', ...schema }, builtin: { tool: 'list_files', args: {} } };
  const { reach: first, open } = await skillProject(oneTool('slow', tool));
  await first.skills.list();
  await first.close();
  // A skill that has been read before comes from the store.
  const reach = await open();
  expect(await reach.tools.call('slow__go', argsOf(HARD))).toMatchObject(GIVEN_UP);
  expect(await reach.tools.call('slow__go', argsOf('b'))).toMatchObject({ error: { code: 'invalid_arguments' } });
  expect(await reach.tools.call('slow__go', argsOf('aaa'))).toMatchObject({ status: 'ok' });
});

test("so is one in an MCP server's schema", async () => {
  const handler = createMcpHandler(() => {
    const server = new McpServer({ name: 'slow', version: '1' });
    server.registerTool('go', { inputSchema: z.object({ word: z.string().regex(new RegExp(SLOW)) }) }, () => ({
      content: [],
    }));
    return server;
  });
  const { url, host, requests } = await serve(async ({ method, headers }, response) => {
    const answer = await handler.fetch(new Request(url, { method, headers, body: requests.at(-1).body || undefined }));
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    for await (const chunk of answer.body ?? []) response.write(chunk);
    response.end();
  });
  const network = { public: false, allow: [host] };
  const { reach } = await skillProject({}, { mcpServers: { slow: { url } }, network });
  expect(await reach.tools.call('slow__go', { word: HARD })).toMatchObject(GIVEN_UP);
});
