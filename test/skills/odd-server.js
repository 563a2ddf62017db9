// An MCP server on stdio, written by hand so that it can misbehave in the way that its argument names.
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const [mode, log] = process.argv.slice(2);
const note = (text) => log && appendFileSync(log, `${text}\n`);
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const tool = (name, more) => ({ name, description: `The ${name} tool`, inputSchema: { type: 'object' }, ...more });
const text = (text) => ({ content: [{ type: 'text', text }] });

const tools = [
  ...['search', 'get-x', 'get_x', '天气', 'grow', 'crash', 'hang', 'huge', 'fail'].map((name) => tool(name)),
  tool('look', { annotations: { readOnlyHint: true } }),
  tool('bad_type', { inputSchema: { type: 'object', properties: { a: { type: 'int' } } } }),
  tool('not_object', { inputSchema: { type: 'string' } }),
];

const calls = {
  grow() {
    tools.push(tool('grown'));
    send({ method: 'notifications/tools/list_changed' });
    return text('grew');
  },
  crash: () => process.exit(1),
  hang: () => undefined,
  huge: () => ({
    content: [
      { type: 'text', text: 'word '.repeat(1_000_000) },
      { type: 'resource', resource: { uri: 'file:///a.bin', blob: 'QUJD'.repeat(1000) } },
    ],
  }),
  fail: () => ({ ...text('No such thing'), isError: true }),
};

const methods = {
  initialize: () => ({
    protocolVersion: '2025-11-25',
    capabilities: { tools: { listChanged: true } },
    serverInfo: { name: 'odd', version: '1' },
  }),
  // The last page names itself as the next.
  'tools/list': ({ cursor = '0' } = {}) => ({
    tools: tools.slice(Number(cursor), cursor === '8' ? undefined : Number(cursor) + 4),
    nextCursor: String(Math.min(Number(cursor) + 4, 8)),
  }),
  'tools/call': ({ name }) =>
    (calls[name] ?? (() => text(`${name} of ${mode}, ${process.env.GIVEN} ${process.env.KEPT}`)))(),
};

note(`pid ${process.pid}`);
process.stdout.write('Starting…\n{"level":"info"}\n');
process.stderr.write('noise '.repeat(100_000));
if (mode === 'stubborn' || mode === 'mute') {
  process.on('SIGTERM', () => {});
  setInterval(() => {}, 1000);
}

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  note(`${method} ${params?.name ?? ''}`.trim());
  if (id === undefined || mode === 'mute') return;
  if (!methods[method] && mode === 'touchy') process.exit(1);
  if (!methods[method]) return send({ id, error: { code: -32601, message: 'Method not found' } });
  const result = methods[method](params);
  if (result) send({ id, result });
});
