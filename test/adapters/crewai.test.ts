import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { loadConfig } from 'agent-reach';
import { call, scriptedModel } from 'agent-reach/testing';
import { describe, expect, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { convertCrew } from '#internal/adapters/crewai/index.js';
import { writeProject } from '#internal/adapters/project.js';
import { KILL_TEST_MS } from '../support/crash.js';
import { latch, openRuntime, scratchFolder, spyTool } from '../support/runtime.js';
import { resumeAfterKill } from './kill.js';

const AGENTS = {
  finder: { role: '{topic} finder', goal: 'Find facts', backstory: 'Curious' },
  writer: { role: 'Writer', goal: 'Write', backstory: 'Terse' },
};
const task = (description, more = {}) => ({ description, expected_output: 'A line', agent: 'writer', ...more });
const classic = (tasks, more = {}) => ({
  'src/config/agents.yaml': stringify(AGENTS),
  'src/config/tasks.yaml': stringify(tasks),
  ...more,
});
const firstLine = ({ messages }) => `<${messages[0].text.split('\n')[0]}>`;

async function importCrew(files, toolNames = {}) {
  const folder = scratchFolder();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return { folder, imported: await writeProject(await convertCrew(folder, toolNames), join(folder, 'out')) };
}

async function open(files, { script = firstLine, limits = undefined, ...options } = {}) {
  const { folder, imported } = await importCrew(files, { Mailer: 'mail' });
  const config = await loadConfig(imported.config);
  Object.assign(config.agents[imported.agent], { limits });
  const model = scriptedModel(script);
  const reach = await openRuntime({ ...config, model, ...options }, folder);
  const asked = (start) => model.requests.findLast(({ messages }) => messages[0].text.startsWith(start));
  return { imported, folder, model, reach, asked, run: (input) => reach.run({ agent: imported.agent, input }) };
}

test('tasks run in order, with placeholders filled, their context, and an output file', async () => {
  const tasks = {
    find: task('Find {topic} as {"a": {{1}}}', { agent: 'finder' }),
    draft: task('Draft'),
    polish: task('Polish', { context: ['draft'], output_file: 'out/{topic}.md' }),
  };
  const { run, asked, folder } = await open(classic(tasks));

  expect(await run('tea')).toMatchObject({ output: '<Polish>' });
  expect(asked('Find tea').prompt.system).toMatch(/Find facts.*Curious.*tea finder/s);
  expect(asked('Draft').messages[0].text).toContain('<Find tea as {"a": {{1}}}>');
  expect(asked('Polish').messages[0].text).toMatch(/^(?!.*<Find).*<Draft>/s);
  expect(readFileSync(join(folder, 'workspace/out/tea.md'), 'utf8')).toBe('<Polish>');
});

test('asynchronous tasks run side by side, and the next waits for them', async () => {
  const second = latch();
  const script = async (request) => {
    if (firstLine(request) === '<A>') await second.opened;
    if (firstLine(request) === '<B>') second.open();
    return firstLine(request);
  };
  const tasks = { a: task('A', { async_execution: 'yes' }), b: task('B', { async_execution: true }), c: task('C') };
  const { run, asked } = await open(classic(tasks), { script });
  await run('go');
  expect(asked('C').messages[0].text).toMatch(/<A>.*<B>/s);
});

test('human input has the work done again until it is accepted', async () => {
  const script = ({ messages }) => (messages[0].text.includes('Shorter') ? 'Short' : 'Long');
  const { run, reach } = await open(classic({ draft: task('Draft', { human_input: true }) }), { script });
  const handle = reach.task((await run('go')).id);
  await handle.answer('Shorter');
  expect((await handle.wait()).pending[0].question).toContain('Short\n');
  await handle.answer('OK');
  expect(await handle.wait()).toMatchObject({ status: 'completed', output: 'Short' });
});

test('crew.jsonc gives default inputs, and a hierarchical crew is led by a supervisor', async () => {
  const files = {
    'crew.jsonc': `{ // a comment
      "name": "Tea crew", "process": "hierarchical", "manager_llm": "openai/gpt-4o", "agents": ["finder"],
      "tasks": [{ "name": "find", "description": "Find {topic}" },], "inputs": { "topic": "tea" } }`,
    'agents/finder.jsonc': JSON.stringify({ ...AGENTS.finder, settings: { max_iter: 3, allow_delegation: true } }),
  };
  const orders = ['{"assign":[{"agent":"finder","task":"Look"}],"sendBack":[]}', '{"assign":[],"sendBack":[]}'];
  const script = ({ prompt }) =>
    prompt.system.includes('the given topic finder') && prompt.system.includes('Curious')
      ? '{"summary":"Green","evidence":[],"confidence":1}'
      : (orders.shift() ?? 'Green tea.');
  const { run, model, imported } = await open(files, { script });

  expect(await run('go')).toMatchObject({ output: 'Green tea.' });
  expect(model.requests[0].messages[0].text).toContain('Find tea');
  expect(JSON.stringify(model.requests.at(-1).messages)).toContain('Green');
  expect(imported).toMatchObject({
    needs: [{ kind: 'model' }],
    notes: [{ note: expect.stringContaining('allow_delegation') }],
  });
});

test('what the Python plainly says is read, and none of it runs', async () => {
  const python = `
raise SystemExit("never run")
pages = ScrapeWebsiteTool()
class Tea:
    def scribe(self):  # Agent(config=wrong)
        return Agent(config=self.agents_config['writer'], tools=[pages, Abacus(sum=(1, 2))])
    def second(self):
        return Task(config=self.tasks_config["two"], agent=self.scribe(), output_json=Shape)
    def first(self):
        return Task(config=self.tasks_config["one"], agent=self.scribe(), context=[self.second()], output_file='a, b.md')
    def crew(self):
        return Crew(agents=self.agents, tasks=self.tasks, process=Process.sequential)`;
  const tasks = { one: { description: 'One' }, two: { description: 'Two' }, spare: { description: 'Spare' } };
  const { run, imported, asked, folder } = await open(classic(tasks, { 'src/crew.py': python }), {
    tools: [spyTool('imported_Abacus', 'read')],
  });

  expect(await run('go')).toMatchObject({ output: '<One>' });
  expect(asked('One').prompt.tools.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['webpage_to_markdown', 'imported_Abacus']),
  );
  expect(readFileSync(join(folder, 'workspace/a, b.md'), 'utf8')).toBe('<One>');
  expect(imported.needs).toMatchObject([{ kind: 'tool', name: 'imported_Abacus' }]);
  expect(imported.notes.map(({ node }) => node)).toEqual(['spare', 'writer', 'two']);
});

test('what is missing is listed, with where to fill it in', async () => {
  const tasks = { a: { description: 'A' }, b: task('B', { context: ['c'] }), c: task('C', { guardrail: 'No names' }) };
  const { imported, run } = await open(classic(tasks));
  expect(imported.runnable).toBe(false);
  expect(imported.unsupported).toEqual([
    { node: 'a', reason: expect.stringMatching(/tasks\.yaml, give it an `agent` \(finder, writer\)/) },
    { node: 'b', reason: expect.stringContaining('not a task before it') },
    { node: 'c', reason: expect.stringContaining('guardrail') },
  ]);
  expect((await run('go')).failure.code).toBe('workflow_failed');
});

describe('under the runtime', () => {
  const mailer = classic({ send: task('Send {topic}', { tools: ['Mailer'] }) });
  const script = [call('mail'), 'Done.'];

  test('a forbidden tool is refused', async () => {
    const mail = spyTool('mail', 'read');
    const policy = { rules: [{ decision: 'deny', tool: 'mail' }] };
    const { run, model } = await open(mailer, { script, tools: [mail], policy });
    await run('tea');
    expect(model.requests.at(-1).messages.at(-1)).toMatchObject({ role: 'tool', failed: true });
    expect(mail.calls).toEqual([]);
  });

  test('a budget is enforced', async () => {
    const { run, model } = await open(mailer, { script, tools: [spyTool('mail', 'read')], limits: { tokens: 1 } });
    expect((await run('tea')).failure.code).toBe('token_limit');
    expect(model.requests).toHaveLength(1);
  });

  test('it resumes after a kill', { timeout: KILL_TEST_MS }, async () => {
    const { imported } = await importCrew(mailer, { Mailer: 'mail' });
    vi.stubEnv('IMPORTED_SCENARIO', JSON.stringify(imported));
    expect(await resumeAfterKill(new URL('scenarios/imported.js', import.meta.url))).toEqual({
      effects: ['mail {}'],
      asked: { whole: 2, resumed: 1 },
    });
  });
});
