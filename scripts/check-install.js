// Installs the package into an empty project outside the checkout, and uses it there as its users would.
// Usage: node scripts/check-install.js TARBALL_OR_GIT_URL
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const [source] = process.argv.slice(2);
const project = mkdtempSync(join(tmpdir(), 'reach-install-'));
const run = (program, ...args) => execFileSync(program, args, { cwd: project, stdio: 'inherit' });
const inCheckout = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

const TYPED_PROGRAM = `
import { createRuntime, loadConfig } from 'agent-reach';
import 'agent-reach/client';
import 'agent-reach/evals';
import 'agent-reach/server';
import 'agent-reach/testing';

await createRuntime(await loadConfig());
`;

/** Under the settings of `tsc --init`, and with the declarations checked: they must name no library that was copied. */
function checkTypes() {
  writeFileSync(join(project, 'typed.ts'), TYPED_PROGRAM);
  const strict = ['--strict', '--exactOptionalPropertyTypes', '--noUncheckedIndexedAccess', '--module', 'nodenext'];
  const node = ['--types', 'node', '--typeRoots', inCheckout('node_modules/@types')];
  run(inCheckout('node_modules/.bin/tsc'), '--noEmit', ...strict, ...node, 'typed.ts');
}

try {
  writeFileSync(join(project, 'package.json'), '{ "private": true, "type": "module" }');
  run('npm', 'install', '--no-audit', '--no-fund', source);
  run('du', '-sm', 'node_modules');

  const installed = readdirSync(join(project, 'node_modules'), { recursive: true });
  const compiled = installed.filter((path) => path.endsWith('config.gypi') || path.endsWith('CMakeCache.txt'));
  assert.deepEqual(compiled, [], 'Installing must compile nothing.');
  assert(!installed.includes('node-llama-cpp'), 'The local runtime must not come with the library.');
  const licences = readFileSync(join(project, 'node_modules/agent-reach/dist/THIRD-PARTY-LICENSES.txt'), 'utf8');
  assert.match(licences, /^zod /m, 'The package must be the joined build, with the licences of what it copies.');

  checkTypes();
  copyFileSync(inCheckout('scripts/use-installed.js'), join(project, 'use-installed.js'));
  copyFileSync(inCheckout('test/documents/fixtures/chinese.pdf'), join(project, 'chinese.pdf'));
  run(process.execPath, 'use-installed.js');
  console.log(`Installed from ${source} on Node ${process.version}, and ran a task through the library and the CLI.`);
} finally {
  rmSync(project, { recursive: true, force: true });
}
