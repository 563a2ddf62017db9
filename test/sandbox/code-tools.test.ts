import { readFileSync } from 'node:fs';
import { call } from 'agent-reach/testing';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { needsProgram } from '../support/needs.js';
import { lastTold, latch, openRuntime, scriptedRuntime, spyTool } from '../support/runtime.js';
import { openProject } from './tools.js';

describe('run_code', () => {
  test('gives what the script returns, or else what it printed', async () => {
    const { use } = await openProject();
    expect((await use('run_code', { code: 'console.log("aside"); return { sum: 1 + 2 }' })).data).toEqual({ sum: 3 });
    expect((await use('run_code', { code: 'console.log("sum", 3)' })).data).toBe('sum 3');
    expect(await use('run_code', { code: 'console.log("so far"); missing()' })).toMatchObject({
      status: 'fatal',
      error: { code: 'script_error', message: expect.stringMatching(/'missing' is not defined.*so far/s) },
    });
  });

  test.each([
    ['const total = 17 * 23;\ntotal', 391],
    ['const a = 2\nconst b = 3;\n(a + b) * 2;; // the answer', 10],
    ['async function main() { return "好" }\nmain();', '好'],
    ['const n = await Promise.resolve(4); ({ n })', { n: 4 }],
    ['{ n: 4 }', { n: 4 }],
    ['if (true) return "early";\n"late"', 'early'],
    ['const n = 5; console.log(n);', '5'],
    ['let n = 0; for (const each of [1, 2]) n += each', null],
  ])('gives the value of a final expression: %j', async (code, value) => {
    const { use } = await openProject();
    expect((await use('run_code', { code })).data).toEqual(value);
  });

  test('the model reads what was printed beside the value', async () => {
    const { perform } = await openProject();
    const { told } = await perform(['run_code', { code: 'const all = []; console.log("sum", 391); all.push(1)' }]);
    expect(told[0]).toContain('1\n\nIt also printed:\nsum 391');
  });

  test('reaches only the tools of its agent, and the model sees only its result', async () => {
    const lookup = spyTool('lookup', 'read', ({ n }) => ({ n, padding: 'UNSEEN'.repeat(2000) }));
    const code = `const found = await Promise.all([1, 2, 3].map((n) => tools.lookup({ n })));
      const refused = await Promise.allSettled([tools.read_file({ path: 'a' }), tools.run_code({ code: '1' })]);
      return [found.map((each) => each.n * each.padding.length), refused.map((each) => each.status)]`;
    const { reach, model } = await scriptedRuntime([call('run_code', { code }), 'Done.'], {
      tools: ['run_code', lookup],
    });
    await reach.run({ input: 'Go' });
    expect(lastTold(model)).toContain('[[12000,24000,36000],["rejected","rejected"]]');
    expect(JSON.stringify(model.requests)).not.toContain('UNSEEN');
  });

  test('waits for approvals in mid-script and resumes in another runtime, doing nothing twice', async () => {
    const lookup = spyTool('lookup', 'read', () => Math.random());
    const send = spyTool('send', 'external', () => 'sent');
    const code = `const drawn = [Date.now(), Math.random(), await tools.lookup()];
      const sent = await Promise.all(['a', 'b'].map((to) => tools.send({ to, drawn })));
      return { drawn, sent }`;
    const script = [call('run_code', { code }), 'Done.'];
    const first = await scriptedRuntime(script, { tools: ['run_code', lookup, send] });
    const task = await first.reach.run({ input: 'Go' });
    expect(task.status).toBe('waiting');
    await first.reach.close();

    const { reach, model } = await scriptedRuntime(script, { tools: ['run_code', lookup, send], folder: first.folder });
    const approvals = await reach.approvals.list();
    expect(approvals).toHaveLength(2);
    for (const { id } of approvals.toReversed()) {
      await reach.approvals.approve(id);
      await reach.task(task.id).wait();
    }
    const { drawn } = approvals[0].args;
    expect(lastTold(model)).toContain(JSON.stringify({ drawn, sent: ['sent', 'sent'] }));
    expect(lookup.calls).toHaveLength(1);
    expect(send.calls.map(({ to }) => to).sort()).toEqual(['a', 'b']);
  });

  test('scripts that hold every slot can still call a tool that runs a script', async () => {
    const allBegun = latch();
    const meet = spyTool('meet', 'read', () => (meet.calls.length === 32 ? allBegun.open() : allBegun.opened), {
      timeoutMs: 60_000,
    });
    const reach = await openRuntime({ tools: [meet] });
    const code = `await tools.meet(); tools.call_function({ language: 'javascript', code: 'const main = () => 7' })`;
    const results = await Promise.all(Array.from({ length: 32 }, () => reach.tools.call('run_code', { code })));
    expect(results.map(({ data }) => data)).toEqual(Array(32).fill(7));
  }, 60_000);

  test('a call that the script does not wait for is still made', async () => {
    const { use, at } = await openProject();
    await use('run_code', { code: 'tools.write_file({ path: "a", content: "late" }); return 1' });
    expect(readFileSync(at('workspace/a'), 'utf8')).toBe('late');
  });
});

describe('run_command and run_python', () => {
  test('a command asks, and its arguments stay text', async (context) => {
    needsProgram(context, 'bwrap');
    const { perform } = await openProject({ 'workspace/a b': '$(id)\nother\n' });
    const { asked, told } = await perform(
      ['run_command', { command: 'grep', args: ['-F', '$(id)', 'a b'] }],
      ['run_command', { command: 'grep', args: ['x'], stdin: 'y' }],
    );
    expect(asked).toHaveLength(2);
    expect(told).toEqual([expect.stringContaining('\n$(id)\n'), expect.stringContaining('Exit code 1.')]);
  });

  test('a command that is not listed is refused, and one that is not installed is named', async (context) => {
    needsProgram(context, 'bwrap');
    const { perform } = await openProject({}, { sandbox: { commands: ['absent'] } });
    const { asked, told } = await perform(['run_command', { command: 'sh' }], ['run_command', { command: 'absent' }]);
    expect(asked).toHaveLength(1);
    expect(told).toEqual([expect.stringMatching(/command_not_allowed/), expect.stringMatching(/command_not_found/)]);
  });

  test('Python reads the project files that it names, and no others', async (context) => {
    needsProgram(context, 'bwrap');
    const { perform, at } = await openProject({ 'sales.csv': '1\n2\n', 'other.csv': '', '.env': 'KEY' });
    const code = `import os\nopen('总计', 'w').write(str(sum(map(int, open('${at('sales.csv')}')))))\nprint(os.listdir('${at('')}'))`;
    const { told } = await perform(
      ['run_python', { code, inputs: ['sales.csv'] }],
      ['run_python', { code, inputs: ['.env'] }],
    );
    expect(told).toEqual([expect.stringContaining("['sales.csv']"), expect.stringContaining('path_private')]);
    expect(readFileSync(at('workspace/总计'), 'utf8')).toBe('3');
  });

  test('a program that passes a limit fails with its last output', async (context) => {
    needsProgram(context, 'bwrap');
    const { perform } = await openProject({}, { sandbox: { limits: { outputMb: 0.01 } } });
    const { told } = await perform(['run_python', { code: 'while True: print("again")' }]);
    expect(told[0]).toMatch(/sandbox_output.*again/s);
  });

  test('with no sandbox nobody is asked, and the doctor says what to install', async () => {
    const { perform, reach, root } = await openProject();
    vi.stubEnv('PATH', root);
    onTestFinished(() => vi.unstubAllEnvs());
    expect(await perform(['run_python', { code: 'print(1)' }])).toMatchObject({
      asked: [],
      told: [expect.stringMatching(/sandbox_unavailable.*install bubblewrap/s)],
    });
    expect((await reach.doctor()).filter(({ name }) => name.endsWith('sandbox'))).toMatchObject([
      { name: 'wasm sandbox', status: 'ok' },
      { name: 'process sandbox', status: 'warn', hint: expect.stringContaining('bubblewrap') },
      { name: 'container sandbox', status: 'warn', hint: expect.stringContaining('podman') },
    ]);
  });
});
