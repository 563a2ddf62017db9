import { readFileSync } from 'node:fs';

/** A list of loaded files, with the modules that the build has joined into its core added as files of their own. */
export function withJoined(loaded) {
  const core = loaded.match(/file:.*\/dist\/core\.js/)?.[0];
  const joined = core ? [...readFileSync(new URL(core), 'utf8').matchAll(/^\/\/ src\/(.*)\.ts$/gm)] : [];
  return [loaded, ...joined.map(([, name]) => `dist/${name}.js`)].join('\n');
}
