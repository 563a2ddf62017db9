// Runs shell scripts on the process tier as an ordinary user, and prints how each ended.
import { Files } from '#internal/sandbox/files/files.js';
import { Sandboxes } from '#internal/sandbox/sandboxes.js';

const NOBODY = 65534;
const { folders, runs } = JSON.parse(process.argv[2]);
const sandboxes = new Sandboxes({ files: new Files(folders), rulesOf: () => [] });
const client = { user: 'local', workspace: folders.workspace, signal: new AbortController().signal };

// Loads the tier's code now, because that user may be unable to read the package.
await Promise.all(['bubblewrap', 'system'].map((name) => import(`#internal/sandbox/process/${name}.js`)));
if (process.getuid() === 0) {
  process.setgroups([]);
  process.setgid(NOBODY);
  process.setuid(NOBODY);
}
const exits = [];
for (const [script, limits] of runs)
  exits.push(await sandboxes.run({ command: 'bash', args: ['-c', script], limits }, client));
console.log(JSON.stringify(exits));
