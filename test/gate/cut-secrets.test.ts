import { expect, test } from 'vitest';
import { serve } from '../network/serve.js';
import { openProject } from '../sandbox/tools.js';
import { needsProgram } from '../support/needs.js';

const KEY = 'Zq7Kx2Vb9Nm4Lp8Rt3Wy6Hc1Jd5Fg0Sa';
const LINES = ['MIIEvQIBADANBgkqhkiG9w0BAQEFAASC', 'BKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj'];
const PEM = `-----BEGIN PRIVATE KEY-----\n${LINES.join('\n')}\n-----END PRIVATE KEY-----`;
const PHRASE = 'vexing  quartz jumbo fjords';
const ESCAPED = 'sk-Uu41-_eo72__Qw90';
const secrets = { KEY, PEM, PHRASE, ESCAPED };
const filler = (length) => '.'.repeat(length);

/** The runs of six characters of a secret that a result holds. */
function partsIn(result, secret = KEY) {
  const text = JSON.stringify(result);
  const parts = Array.from({ length: secret.length - 5 }, (_, at) => secret.slice(at, at + 6));
  return parts.filter((part) => text.includes(part));
}

async function fetched(tool, { status = 200, type = 'text/plain', body }, args = {}) {
  const { url, host } = await serve((_, response) => response.writeHead(status, { 'content-type': type }).end(body));
  const { use } = await openProject({}, { secrets, network: { public: false, allow: [host] } });
  return use(tool, { url, ...args });
}

test("the cut of an error's body leaves no part of a secret", async () => {
  const result = await fetched('http_request', { status: 400, body: filler(975) + KEY });
  expect([result.error.code, partsIn(result)]).toEqual(['request_rejected', []]);
});

test('nor does putting that body on one line', async () => {
  const result = await fetched('http_request', { status: 400, body: `${PEM} ${PHRASE}` });
  expect(result.error.message).toContain('[secret:PEM] [secret:PHRASE]');
});

test.each([
  ['its start', `${filler(680)}${KEY.repeat(10)}${filler(2000)}`, KEY],
  ['its start, at a space', `${filler(560)}${PHRASE.repeat(20)}${filler(2000)}`, PHRASE],
  ['its ending', `${filler(2000)}${KEY.repeat(10)}`, KEY],
])("nor a page's `max_length`, in %s", async (_, body, secret) => {
  const result = await fetched('webpage_to_markdown', { body }, { max_length: 1000 });
  expect([result.data.truncated, partsIn(result, secret)]).toEqual([true, []]);
});

test("nor the cut of a page's title", async () => {
  const body = `<title>${KEY.repeat(30)}</title><p>${'Some words to read. '.repeat(30)}</p>`;
  const result = await fetched('webpage_to_markdown', { type: 'text/html', body });
  expect([result.status, partsIn(result)]).toEqual(['ok', []]);
});

test("nor the escapes of a page's Markdown", async () => {
  const body = `<p>${'Some words to read. '.repeat(30)} Your key is ${ESCAPED}</p>`;
  const { data } = await fetched('webpage_to_markdown', { type: 'text/html', body });
  expect(data.markdown).toContain('Your key is [secret:ESCAPED]');
});

test('nor the part of a long line that a search shows', async () => {
  const { use } = await openProject({ 'workspace/a.txt': `${KEY.repeat(9)}needle${KEY.repeat(9)}` }, { secrets });
  const result = await use('search_files', { pattern: 'needle' });
  expect([result.data.matches.length, partsIn(result)]).toEqual([1, []]);
});

test('a search cannot tell a right guess at a secret from a wrong one', async () => {
  const { use } = await openProject({ 'workspace/a.txt': `${PEM}\nkey=${KEY}` }, { secrets });
  const found = async (pattern) => (await use('search_files', { pattern })).data.matches;
  expect(await found(`key=${KEY[0]}`)).toEqual([]);
  expect(await found('key=')).toEqual([{ path: 'a.txt', line: 5, text: 'key=[secret]' }]);
});

test('nor reading some lines of a secret that has several', async () => {
  const { use } = await openProject({ 'workspace/a.txt': PEM }, { secrets });
  const { data } = await use('read_file', { path: 'a.txt', offset: 2, limit: 2 });
  expect(data.content).toBe('[secret:PEM]\n[secret:PEM]\n');
});

test('nor the last output of a script that fails', async () => {
  const { use } = await openProject({}, { secrets });
  const code = `console.log('${KEY.slice(0, 5)}' + [...'${[...KEY.slice(5)].reverse().join('')}'].reverse().join('') + '${filler(1180)}'); throw 1`;
  const result = await use('run_code', { code });
  expect([result.error.code, partsIn(result)]).toEqual(['script_error', []]);
});

test("nor the limit on a program's output", async (context) => {
  needsProgram(context, 'bwrap');
  const options = { secrets, sandbox: { limits: { outputMb: 1 / 16 } } };
  const { perform } = await openProject({ 'workspace/a.txt': filler(20) + KEY.repeat(9000) }, options);
  const { told } = await perform(['run_command', { command: 'cat', args: ['a.txt'] }]);
  expect([told[0].includes('sandbox_output'), partsIn(told)]).toEqual([true, []]);
});

test('a guess at how a secret starts is treated alike whether it is right or wrong', async () => {
  const body = `${filler(975)}${KEY.slice(0, -1)}!`;
  const { error } = await fetched('http_request', { status: 400, body });
  expect(error.message).toContain(`${KEY.slice(0, 24)}…`);
});
