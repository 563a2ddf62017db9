// Installs the package into an empty project outside the checkout, and uses it there as its users would.
// Usage: node scripts/check-install.js TARBALL_OR_GIT_URL
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const [source] = process.argv.slice(2);
const project = mkdtempSync(join(tmpdir(), 'reach-install-'));
const run = (program, ...args) => execFileSync(program, args, { cwd: project, stdio: 'inherit' });

try {
  writeFileSync(join(project, 'package.json'), '{ "private": true, "type": "module" }');
  run('npm', 'install', '--no-audit', '--no-fund', source);

  const installed = readdirSync(join(project, 'node_modules'), { recursive: true });
  const compiled = installed.filter((path) => path.endsWith('config.gypi') || path.endsWith('CMakeCache.txt'));
  assert.deepEqual(compiled, [], 'Installing must compile nothing.');
  assert(!installed.includes('node-llama-cpp'), 'The local runtime must not come with the library.');
  const licences = readFileSync(join(project, 'node_modules/agent-reach/dist/THIRD-PARTY-LICENSES.txt'), 'utf8');
  assert.match(licences, /^zod /m, 'The package must be the joined build, with the licences of what it copies.');

  copyFileSync(new URL('use-installed.js', import.meta.url), join(project, 'use-installed.js'));
  run(process.execPath, 'use-installed.js');
  console.log(`Installed from ${source} on Node ${process.version}, and ran a task through the library and the CLI.`);
} finally {
  rmSync(project, { recursive: true, force: true });
}
