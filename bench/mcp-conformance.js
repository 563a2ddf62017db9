// The runtime as a client for the official MCP conformance suite, which starts its servers on this machine.
// Usage: npx @modelcontextprotocol/conformance client --command "node bench/mcp-conformance.js" --scenario NAME
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createRuntime } from 'agent-reach';

const scenario = process.env.MCP_CONFORMANCE_SCENARIO;
const given = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? '{}');

const probe = createServer().listen(0, '127.0.0.1');
await once(probe, 'listening');
const oauth = {
  port: probe.address().port,
  grant: scenario.includes('client-credentials') ? 'client_credentials' : 'authorization_code',
  clientId: given.client_id,
  clientSecret: given.client_secret,
  privateKey: given.private_key_pem,
  algorithm: given.signing_algorithm,
  clientMetadataUrl: 'https://conformance-test.local/client-metadata.json',
};
await once(probe.close(), 'close');

const data = mkdtempSync(join(tmpdir(), 'reach-conformance-'));
const reach = await createRuntime({
  data,
  network: { public: false, allow: ['localhost', '127.0.0.1'] },
  mcpServers: { peer: { url: process.argv.at(-1), oauth, acceptDefaults: true, effects: { '*': 'read' } } },
});

/** Does what a person would: on being told to log in, logs in and tries once more. */
async function withLogin(attempt) {
  const outcome = await attempt();
  if ((outcome.failure ?? outcome.error)?.code !== 'mcp_login_required') return outcome;
  await reach.tools.login('peer', (url) => fetch(url));
  return attempt();
}

try {
  const server = await withLogin(async () => (await reach.tools.servers())[0]);
  console.log(server);
  for (const tool of server.tools) {
    console.log(await withLogin(() => reach.tools.call(tool, tool.endsWith('add_numbers') ? { a: 2, b: 3 } : {})));
  }
} finally {
  await reach.close();
  rmSync(data, { recursive: true });
}
