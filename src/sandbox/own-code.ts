import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Share } from './mounts.js';

/** Where a sandbox finds this folder's code, when it needs the relay or the script engine. */
export const OWN_CODE = '/reach/sandbox';

/** Shows a sandbox this folder and the libraries that it imports there, wherever they are installed. */
export function ownCode(): Share[] {
  const quickjs = library('quickjs-emscripten-core', import.meta.url);
  return [
    { kind: 'read-only', from: fileURLToPath(new URL('.', import.meta.url)), at: OWN_CODE },
    {
      kind: 'read-only',
      from: fileURLToPath(new URL('../../package.json', import.meta.url)),
      at: '/reach/package.json',
    },
    quickjs,
    library('@jitl/quickjs-ffi-types', join(quickjs.from, 'package.json')),
    library('@jitl/quickjs-wasmfile-release-sync', import.meta.url),
    library('acorn', import.meta.url),
  ];
}

function library(name: string, importer: string): Share {
  const entry = createRequire(importer).resolve(name);
  const folder = join('node_modules', name);
  const from = entry.slice(0, entry.lastIndexOf(folder) + folder.length);
  return { kind: 'read-only', from, at: `/reach/node_modules/${name}` };
}
