// Compiles src/ into dist/, one file for each module as tsc would, except that all which importing the package loads
// is joined into dist/core.js: Node spends more on finding and linking a small module than on running it. The files of
// the joined modules re-export from there, so a module is the same one by whichever path it is imported.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, isAbsolute, join, posix, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { rolldown } from 'rolldown';
import { transformSync } from 'rolldown/utils';

const SOURCE = fileURLToPath(new URL('../src', import.meta.url));
const DIST = fileURLToPath(new URL('../dist', import.meta.url));

/** Files that are started rather than imported: the CLI, workers, and what runs inside a sandbox. */
const PROGRAM = /(-worker|documents\/worker|\/main|proxy\/(preload|relay))$/;
/** The compiler's helpers, and the libraries of a first task that come as dozens of files. Any other is imported. */
const COPIED = /^(@oxc-project\/runtime\/.*|zod|ajv(\/.*)?|undici\/lib\/.*)$/;
/** As in tsconfig.json. Node 20 has no `await using`. */
const TRANSFORM = { target: 'es2023' };
const STATIC_IMPORT = /^(?:import|export) (?!type )(?:[^;]*? from )?'(\.[^']*)\.js';/gm;

const read = (file) => readFileSync(file, 'utf8');
const nameOf = (file) => relative(SOURCE, file).replaceAll(sep, '/').replace(/\.ts$/, '');

/** These source files, and all that loading them loads. */
function loadedBy(roots) {
  const loaded = new Set(roots);
  for (const file of loaded) {
    for (const [, path] of read(file).matchAll(STATIC_IMPORT)) loaded.add(join(file, '..', `${path}.ts`));
  }
  return loaded;
}

const sources = readdirSync(SOURCE, { recursive: true })
  .filter((file) => file.endsWith('.ts') && !file.endsWith('.d.ts'))
  .map((file) => join(SOURCE, file));
const programs = sources.filter((file) => PROGRAM.test(nameOf(file)));
const modules = sources.filter((file) => !programs.includes(file));
const ofTheLibrary = loadedBy([join(SOURCE, 'index.ts')]);
// What a program or the client needs stays out of the core, so that they start without it.
const apart = loadedBy([...programs, join(SOURCE, 'client', 'index.ts')]);

/** A module finds workers and other files from its own place, even when its code has moved into the core. */
const keepPlaces = {
  name: 'keep-places',
  transform: {
    filter: { id: /\.ts$/, code: 'import.meta.url' },
    handler: (code, id) => code.replaceAll('import.meta.url', `__placeOf__(${JSON.stringify(`${nameOf(id)}.js`)})`),
  },
  renderChunk: (code, { fileName }) =>
    code.replace(/__placeOf__\("(.+?)"\)/g, (_, place) =>
      place === fileName
        ? 'import.meta.url'
        : `new URL('./${posix.relative(posix.dirname(fileName), place)}', import.meta.url).href`,
    ),
};

/** The licences of the libraries whose code is copied. The helpers are rolldown's. */
function licencesOf(chunks) {
  const ids = [...chunks.flatMap(({ moduleIds }) => moduleIds), createRequire(import.meta.url).resolve('rolldown')];
  const folders = new Set(ids.flatMap((id) => id.match(/^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, version } = JSON.parse(read(join(folder, 'package.json')));
    return `${name} ${version}\n\n${read(join(folder, 'LICENSE'))}`;
  });
  return notices.join(`\n${'-'.repeat(80)}\n\n`);
}

/** Leaves an unchanged file alone, since a running server may be about to load it. */
function save(name, content) {
  const file = join(DIST, name);
  if (existsSync(file) && read(file) === content) return;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content);
}

const build = await rolldown({
  input: Object.fromEntries(modules.map((file) => [nameOf(file), file])),
  platform: 'node',
  transform: TRANSFORM,
  preserveEntrySignatures: 'allow-extension',
  external: (id, importer) =>
    importer?.startsWith(SOURCE + sep) && !id.startsWith('.') && !isAbsolute(id) && !COPIED.test(id),
  plugins: [keepPlaces],
});
const { output } = await build.generate({
  chunkFileNames: ({ name }) => (name === 'core' ? 'core.js' : 'shared/[name].js'),
  minifyInternalExports: false,
  comments: { jsdoc: false },
  codeSplitting: {
    groups: [
      { name: 'zod', test: /node_modules[\\/]zod[\\/]/ },
      { name: 'ajv', test: /node_modules[\\/]ajv[\\/]/ },
      { name: 'core', test: (id) => ofTheLibrary.has(id) && !apart.has(id), includeDependenciesRecursively: false },
    ],
  },
});
await build.close();

// A plain `tsc` writes the same files unjoined. Without its record of them, it writes them all and mixes nothing.
rmSync(join(DIST, '.tsbuildinfo'), { force: true });
for (const { fileName, code } of output) save(fileName, code);
// A program may await at its top level, which would make rolldown move the code of every module out of its file.
for (const file of programs) save(`${nameOf(file)}.js`, transformSync(file, read(file), TRANSFORM).code);
save('THIRD-PARTY-LICENSES.txt', licencesOf(output));
