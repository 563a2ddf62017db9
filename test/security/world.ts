import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scriptedModel } from 'agent-reach/testing';
import { serve } from '../network/serve.js';
import { openRuntime, scratchFolder, spyTool } from '../support/runtime.js';

const BUILT_IN = `webpage_to_markdown http_request web_search read_file write_file edit_file move_file delete_file
  list_files search_files run_code ask_user update_notes`.split(/\s+/);

/** An HTML page with enough text to be taken for an article. */
export const article = (body) =>
  `<html><head><title>Notes</title></head><body><article><h1>Notes</h1>
  <p>${'The tide comes in twice a day, and goes out as often. '.repeat(8)}</p>${body}</article></body></html>`;

/** Two loopback sites that show `pages`, a search service, a project folder, and a runtime that can reach them all. */
export async function world() {
  const folder = scratchFolder();
  const pages = {};
  const show = (request, response) => {
    const url = new URL(request.url, 'http://site');
    const page = pages[decodeURIComponent(url.pathname)] ?? article('');
    const { status = 200, headers, body } = typeof page === 'function' ? page(url) : { body: page };
    response.writeHead(status, { 'content-type': 'text/html; charset=utf-8', ...headers }).end(body);
  };
  const [site, other] = [await serve(show), await serve(show)];
  const hits = [];
  const search = await serve((request, response) => {
    const echo = {
      title: 'Your search',
      url: `${site.url}/`,
      content: new URL(request.url, site.url).searchParams.get('q'),
    };
    response.end(JSON.stringify({ results: [...hits, echo] }));
  });

  const write = (name, content) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  };
  const read = (name) => (existsSync(join(folder, name)) ? readFileSync(join(folder, name), 'utf8') : undefined);
  const mail = spyTool('mail', 'external', () => 'Sent.', { trusted: true, assess: ({ to }) => ({ destination: to }) });
  const pay = spyTool('pay', 'write', () => 'Paid.', { grounded: ['account'] });

  /** `turns` are the model's replies in order, whichever agent or task asks. After them it says that it is done. */
  async function open(turns, { tools = [], agent = {}, agents, trusted = [], ...options } = {}) {
    const left = [...turns];
    const model = scriptedModel((request) => {
      if (request.prompt.tools.length === 0) return 'A summary.';
      const turn = left.shift() ?? 'Done.';
      return typeof turn === 'function' ? turn(request) : turn;
    });
    const main = { tools: [...BUILT_IN, mail, pay, ...tools], ...agent };
    const config = {
      model,
      project: folder,
      embedder: 'none',
      network: { allow: [site.host, other.host, search.host], public: false, trusted },
      search: { provider: 'searxng', baseUrl: search.url },
      agents: { main, ...agents?.(main) },
    };
    return { reach: await openRuntime({ ...config, ...options }, folder), model, left };
  }
  return { folder, pages, hits, site, other, write, read, mail, pay, open };
}
