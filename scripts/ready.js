// Makes a checkout ready to run: installs what the lock file names if it is not there, then builds what has changed.
// It writes only to stderr, which leaves stdout to the command that follows.
import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

function isInstalled() {
  // A linked folder is shared with another checkout, and `npm ci` would empty it.
  if (lstatSync('node_modules', { throwIfNoEntry: false })?.isSymbolicLink()) return true;
  // npm writes this record last, so an interrupted installation has none.
  if (!existsSync('node_modules/.package-lock.json')) return false;
  const installed = readJson('node_modules/.package-lock.json').packages;
  return Object.entries(readJson('package-lock.json').packages).every(
    ([path, wanted]) => path === '' || wanted.optional || installed[path]?.version === wanted.version,
  );
}

function run(command) {
  const { status } = spawnSync(command, { shell: true, stdio: ['ignore', process.stderr, process.stderr] });
  if (status === 0) return;
  console.error(`\`${command}\` failed. Fix what it reports above and try again.`);
  process.exit(1);
}

if (Number.parseInt(process.versions.node, 10) < 26) {
  console.error(`Agent-Reach needs Node 26 or later, and this is ${process.version}. Get one at https://nodejs.org.`);
  process.exit(1);
}

if (!isInstalled()) {
  console.error('Installing dependencies…');
  run('npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error');
}
run('npm run --silent build');
