// Compiles src/ into dist/, one file for each module as tsc would, except that all which importing the package loads
// is joined into dist/core.js: Node spends more on finding and linking a small module than on running it. The files of
// the joined modules re-export from there, so a module is the same one by whichever path it is imported.
//
// A library that src/ imports and package.json lists under `devDependencies` is copied into dist/. Those are the ones
// that take many times more room when installed than the code of theirs that runs here.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, posix, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { rolldown } from 'rolldown';
import { transformSync } from 'rolldown/utils';

const SOURCE = fileURLToPath(new URL('../src', import.meta.url));
const DIST = fileURLToPath(new URL('../dist', import.meta.url));

/** Files that are started rather than imported: the CLI, workers, and what runs inside a sandbox. */
const PROGRAM = /(-worker|documents\/worker|\/main|proxy\/relay)$/;
/** Installed, and copied all the same: a first task needs them, and they come as dozens of files. */
const COPIED_FOR_SPEED = /^(zod|undici\/lib\/.*)$/;
const PACKAGE_NAME = /^(@[^/]+\/)?[^/]+/;
const PACKAGE_FOLDER = /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/;
/** How a module names a copied library's folder of data. */
const DATA_FOLDER = /import\.meta\.resolve\(['"]([^'"]+)\/['"]\)/g;
const STATIC_IMPORT = /^(?:import|export) (?!type )(?:[^;]*? from )?'(\.[^']*)\.js';/gm;

const read = (file) => readFileSync(file, 'utf8');
const nameOf = (file) => relative(SOURCE, file).replaceAll(sep, '/').replace(/\.ts$/, '');
const pathOf = (specifier) => fileURLToPath(import.meta.resolve(specifier));

const { dependencies, peerDependencies } = JSON.parse(read(pathOf('../package.json')));
const installed = new Set(Object.keys({ ...dependencies, ...peerDependencies }));

function isExternal(id, importer) {
  if (importer?.startsWith(SOURCE + sep) && COPIED_FOR_SPEED.test(id)) return false;
  return installed.has(PACKAGE_NAME.exec(id)?.[0]);
}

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
const saved = new Set();
const programs = sources.filter((file) => PROGRAM.test(nameOf(file)));
const modules = sources.filter((file) => !programs.includes(file));
const ofTheLibrary = loadedBy([join(SOURCE, 'index.ts')]);
// What a program or the client needs stays out of the core, so that they start without it.
const apart = loadedBy([...programs, join(SOURCE, 'client', 'index.ts')]);

/** A module finds workers and other files from its own place, even when its code has moved into the core. */
const keepPlaces = {
  name: 'keep-places',
  transform: {
    filter: { id: /\.ts$/, code: 'import.meta.' },
    handler: (code, id) =>
      code
        .replaceAll('import.meta.url', `__placeOf__(${JSON.stringify(`${nameOf(id)}.js`)})`)
        .replace(DATA_FOLDER, (_, folder) => `(__placeOf__("${copyData(folder)}") + "/")`),
  },
  renderChunk: (code, { fileName }) =>
    code.replace(/__placeOf__\("(.+?)"\)/g, (_, place) =>
      place === fileName
        ? 'import.meta.url'
        : `new URL('./${posix.relative(posix.dirname(fileName), place)}', import.meta.url).href`,
    ),
};

/** pdf.js looks for a native canvas as it loads, and warns if there is none. Reading text draws nothing. */
const noCanvas = {
  name: 'no-canvas',
  transform: {
    filter: { id: /pdfjs-dist.*pdf\.mjs$/ },
    handler: (code) => code.replaceAll('require("@napi-rs/canvas")', 'undefined'),
  },
};

/** Copies a library's folder, and gives its place in dist/. */
function copyData(folder) {
  const from = pathOf(`${folder}/`);
  for (const name of readdirSync(from)) save(`shared/${folder}/${name}`, readFileSync(join(from, name)));
  return `shared/${folder}`;
}

/** The licences of the libraries whose code is copied. The helpers are rolldown's. */
function licencesOf(chunks) {
  const ids = [...chunks.flatMap(({ moduleIds }) => moduleIds), pathOf('rolldown')];
  const folders = new Set(ids.flatMap((id) => PACKAGE_FOLDER.exec(id)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(read(join(folder, 'package.json')));
    const names = readdirSync(folder);
    const files = names.filter((file) => /^(licen[cs]e|notice)/i.test(file));
    // A few keep theirs in the README.
    const holders = files.length > 0 ? files : names.filter((file) => /^readme/i.test(file));
    return [`${name} ${version} (${license})`, ...holders.map((file) => read(join(folder, file)))].join('\n\n');
  });
  return notices.join(`\n${'-'.repeat(80)}\n\n`);
}

/** Where code that no one module owns goes. A library's goes by the library's name, for the sake of stack traces. */
function chunkFile({ name, moduleIds }) {
  if (name === 'core') return 'core.js';
  const library = PACKAGE_FOLDER.exec(moduleIds.at(-1))?.[0].split(/node_modules./);
  return `shared/${library?.at(-1).replace('@', '').replace(/[\\/]/, '-') ?? name}.js`;
}

/** Leaves an unchanged file alone, since a running server may be about to load it. */
function save(name, content) {
  const file = join(DIST, name);
  saved.add(file);
  if (existsSync(file) && readFileSync(file).equals(Buffer.from(content))) return;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content);
}

const build = await rolldown({
  input: Object.fromEntries(modules.map((file) => [nameOf(file), file])),
  platform: 'node',
  preserveEntrySignatures: 'allow-extension',
  external: isExternal,
  plugins: [keepPlaces, noCanvas],
});
const { output } = await build.generate({
  chunkFileNames: chunkFile,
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
for (const file of programs) save(`${nameOf(file)}.js`, transformSync(file, read(file)).code);
save('THIRD-PARTY-LICENSES.txt', licencesOf(output));
// What an earlier build left would be packed too.
for (const name of readdirSync(DIST, { recursive: true })) {
  const file = join(DIST, name);
  if (name.endsWith('.js') && !name.startsWith('console') && !saved.has(file)) rmSync(file);
}
