// Fails if any import in src/, of a type or a value, points up the layers.
import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';

/** Top first. A part may import from its own layer and from those below. */
const LAYERS = [
  ['cli', 'server', 'client'],
  ['evals', 'adapters', 'testing'],
  ['index', 'runtime', 'config'],
  ['orchestration'],
  ['agent'],
  ['skills', 'tools'],
  ['gate', 'memory'],
  ['models', 'sandbox'],
  ['audit', 'telemetry'],
  ['task'],
  ['store'],
  ['journal'],
  ['documents'],
  ['base'],
];

/** The ways in use the runtime, and nothing beneath it but the plumbing. */
const WAYS_IN = LAYERS[0];
const OPEN_TO_WAYS_IN = [...LAYERS[0], ...LAYERS[1], ...LAYERS[2], 'documents', 'base'];

const RELATIVE_IMPORT = /(?:\bfrom |\bimport[ (]\s*)'(\.[^']*)'/g;

const partOf = (path) => posix.parse(path.split('/')[0]).name;
const layerOf = (part) => LAYERS.findIndex((layer) => layer.includes(part));

function faultsOf(file, source) {
  const from = partOf(file);
  if (layerOf(from) === -1) return [`src/${file}: give "${from}" a layer in scripts/check-imports.js`];
  return [...source.matchAll(RELATIVE_IMPORT)].flatMap(([, specifier]) => {
    const to = partOf(posix.join(posix.dirname(file), specifier));
    if (layerOf(to) < layerOf(from)) return [`src/${file}: ${specifier} is in a layer above ${from}`];
    if (WAYS_IN.includes(from) && !OPEN_TO_WAYS_IN.includes(to))
      return [`src/${file}: ${specifier} is beneath the runtime`];
    return [];
  });
}

const root = new URL('../src/', import.meta.url);
const files = readdirSync(root, { recursive: true })
  .filter((file) => file.endsWith('.ts'))
  .map((file) => file.replaceAll('\\', '/'));
const faults = files.flatMap((file) => faultsOf(file, readFileSync(new URL(file, root), 'utf8')));

console.log(faults.join('\n') || `The imports of ${files.length} files point down.`);
process.exitCode = faults.length > 0 ? 1 : 0;
