import { readdir, readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import type { Context, Hono } from 'hono';
import { problem } from './problem.js';

const BUILT = new URL('../console/', import.meta.url);

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
};

/** Nothing inline, nothing from elsewhere, no frame around it, and no way at all to turn text into markup. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' blob:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join('; ');

const NOT_BUILT = {
  code: 'console_not_found',
  message: 'The console has not been built.',
  hint: 'Run `npm run build`.',
};

type Files = Map<string, { plain: Buffer<ArrayBuffer>; zipped: Buffer<ArrayBuffer> }>;

/** Serves the console's files, which hold no data and so need no key. They are read on the first visit. */
export function serveConsole(app: Hono, basePath: string): void {
  let files: Files | undefined;

  async function send(context: Context, name: string): Promise<Response> {
    files ??= await readFiles().catch(() => undefined);
    if (!files) return problem(NOT_BUILT);
    const file = files.get(name);
    if (!file) return context.notFound();
    const zipped = /\bgzip\b/.test(context.req.header('accept-encoding') ?? '');
    return context.body(zipped ? file.zipped : file.plain, 200, {
      'content-type': TYPES[extname(name)] ?? 'application/octet-stream',
      ...(zipped && { 'content-encoding': 'gzip' }),
      vary: 'accept-encoding',
      // An asset's name holds its hash.
      'cache-control': name === 'index.html' ? 'no-cache' : 'public, max-age=31536000, immutable',
      'content-security-policy': POLICY,
      'cross-origin-opener-policy': 'same-origin',
      'referrer-policy': 'same-origin',
      'x-content-type-options': 'nosniff',
    });
  }

  app.get('/', async (context) => {
    // The page finds its assets and the API relative to itself.
    const hasSlash = new URL(context.req.url).pathname.endsWith('/');
    return hasSlash ? send(context, 'index.html') : context.redirect(`${basePath.replace(/\/$/, '')}/`);
  });
  app.get('/assets/:name', (context) => send(context, `assets/${context.req.param('name')}`));
}

async function readFiles(): Promise<Files> {
  const files: Files = new Map();
  const assets = await readdir(new URL('assets', BUILT));
  for (const name of ['index.html', ...assets.map((asset) => `assets/${asset}`)]) {
    const plain = await readFile(new URL(name, BUILT));
    files.set(name, { plain, zipped: await promisify(gzip)(plain) });
  }
  return files;
}
