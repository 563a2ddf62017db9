// Bundles console/ into dist/console, unless nothing that goes into it has changed. It runs after the compiler.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const STAMP = 'dist/console/.sources';

const within = (folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
const sources = [...within('console'), ...within('src/client'), 'src/base/error.ts', 'package-lock.json'];
const hash = createHash('sha256').update(readFileSync('scripts/build-console.js'));
for (const path of sources.sort()) if (statSync(path).isFile()) hash.update(path).update(readFileSync(path));
const digest = hash.digest('hex');

if (!existsSync(STAMP) || readFileSync(STAMP, 'utf8') !== digest) {
  const { build } = await import('vite');
  await build({
    root: 'console',
    configFile: false,
    logLevel: 'warn',
    // Relative, because the API may be mounted under any path.
    base: './',
    build: {
      outDir: '../dist/console',
      emptyOutDir: true,
      // The first browsers with `light-dark()`.
      target: ['chrome123', 'firefox120', 'safari17.5'],
      // The content security policy allows no data: URL.
      assetsInlineLimit: 0,
      modulePreload: false,
      license: { fileName: 'licenses.md' },
    },
  });
  writeFileSync(STAMP, digest);
}
