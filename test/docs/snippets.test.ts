import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { inspectWorkflow, loadConfig } from 'agent-reach';
import { loadSuite } from 'agent-reach/evals';
import { scriptedServer } from 'agent-reach/testing';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { parse } from 'yaml';
import { manifestSchema } from '#internal/skills/folders/manifest.js';
import { scratchFolder } from '../support/runtime.js';
import { ROOT, snippetsIn } from './pages.js';

const run = promisify(execFile);
const REPLAYING = ['--import', new URL('../support/replay-on-close.js', import.meta.url).href];

describe('TypeScript', () => {
  /** A snippet that uses `reach` without making it gets one. It stays on the first line, so line numbers hold. */
  const OPEN_RUNTIME = "await using reach = await (await import('agent-reach')).createRuntime(); ";
  const snippets = snippetsIn('ts').map((snippet) => ({ ...snippet, name: snippet.place.replace(/\W/g, '-') }));
  const outer = mkdtempSync(join(tmpdir(), 'reach-docs-'));
  const project = join(outer, 'project');
  let report = [];

  beforeAll(async () => {
    mkdirSync(join(project, 'node_modules'), { recursive: true });
    symlinkSync(join(ROOT, 'node_modules'), join(outer, 'node_modules'), 'junction');
    symlinkSync(ROOT, join(project, 'node_modules/agent-reach'), 'junction');
    writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
    for (const { name, code } of snippets) {
      const isFragment = /(?<![\w-])reach[.,)]/.test(code) && !/\breach =/.test(code);
      writeFileSync(join(project, `${name}.ts`), `${isFragment ? OPEN_RUNTIME : ''}${code}\nexport {};\n`);
    }
    const compilerOptions = { strict: true, target: 'es2026', module: 'nodenext', types: ['node'] };
    const lib = ['es2026', 'dom', 'esnext.disposable'];
    writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions: { ...compilerOptions, lib } }));

    const compiler = join(ROOT, 'node_modules/typescript/bin/tsc');
    const { stdout } = await run(process.execPath, [compiler, '--listFiles'], { cwd: project }).catch((ended) => ended);
    report = stdout.split('\n');
  });
  afterAll(() => rmSync(outer, { recursive: true }));

  test('snippets and the types that we ship are free of errors', () => {
    const ours = report.filter((line) => /error TS/.test(line) && !line.split(': error')[0].includes('node_modules/'));
    expect(ours).toEqual([]);
    expect(report.filter((line) => line.endsWith('dist/index.d.ts'))).not.toEqual([]);
  });

  test("the types that we ship do not need pg's, which users lack", () => {
    expect(report.filter((line) => line.includes('@types/pg/'))).toEqual([]);
  });

  test.each(snippets.filter(({ marks }) => !marks.includes('no-run')))('$place runs', async ({ name }) => {
    const server = await scriptedServer(() => 'Done.');
    onTestFinished(() => server.close());
    const env = { OPENAI_API_KEY: 'none', OPENAI_BASE_URL: server.baseUrl, REACH_EMBEDDER: 'none' };

    const { stderr } = await run(process.execPath, [...REPLAYING, join(project, `${name}.js`)], {
      cwd: scratchFolder(),
      env,
    });

    expect(stderr).toBe('');
  });
});

describe('YAML', () => {
  /** By a key that only that kind of file has at its top. Anything else is a reach.yaml. */
  const READERS = [
    [/^nodes:/m, inspectWorkflow],
    [/^cases:/m, loadSuite],
    [/^version:/m, async (file) => manifestSchema.parse(parse(readFileSync(file, 'utf8')))],
    [/^/, loadConfig],
  ];

  test.each(snippetsIn('yaml'))('$place is accepted', async ({ code }) => {
    for (const [, name] of code.matchAll(/\$\{(\w+)\}/g)) {
      vi.stubEnv(name, name.endsWith('DATABASE_URL') ? 'postgres://db.example/reach' : `whsec_${'A'.repeat(32)}`);
    }
    onTestFinished(() => void vi.unstubAllEnvs());
    const file = join(scratchFolder(), 'snippet.yaml');
    writeFileSync(file, code);
    const [, read] = READERS.find(([sign]) => sign.test(code));

    await expect(read(file)).resolves.toBeDefined();
  });
});
