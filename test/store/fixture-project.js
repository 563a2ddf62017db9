// The program that wrote the stored fixtures, and that every later version runs on them.
// It may follow changes to the API, but its agents, tools and replies must stay those that the fixtures recorded.
import { join } from 'node:path';
import { createRuntime, defineTool } from 'agent-reach';
import { EvalRuns } from 'agent-reach/evals';
import { call, scriptedModel } from 'agent-reach/testing';

/** Undo records and documents hold whole paths, so a fixture is written with its folder mounted here. */
export const MOUNT = '/srv/reach';

/** The arguments with which bubblewrap runs a program in a folder that is mounted there. */
export const mountedAt = (folder) => [
  '--dev-bind',
  '/',
  '/',
  '--tmpfs',
  '/srv',
  '--bind',
  folder,
  MOUNT,
  '--chdir',
  MOUNT,
];

export const REPORT = 'Quarterly report. 季度报告。\n'.repeat(800);

const CENTURY_SECONDS = 100 * 365 * 86_400;
const TOPICS = [/coffee|drink|咖啡/i, /kitten|\bpet\b/i, /leave|holiday|休假/i];

/** The first reply to each input. After a call, the model repeats the start of its result. */
const REPLIES = {
  'Read the report': call('report'),
  'Write the note': call('write_file', { path: 'note.txt', content: 'Second draft 第二稿' }),
  'Mail Lin': call('send', { to: '小林' }),
  'Book a room': call('ask_user', { question: 'For how many?' }),
  'My name is Ann': 'Hello, Ann.',
  'ann: Good morning': 'Good morning, all.',
  'Slow work': 'Done at last.',
};

function reply({ messages }) {
  const asked = messages.findLast(({ role }) => role === 'user').text;
  const last = messages.at(-1);
  if (asked === 'Go round') return call('send', {});
  if (asked === 'Who am I?') return `You said: ${messages[0].text}`;
  return last.role === 'tool' ? `Result: ${last.text.slice(0, 100)}` : REPLIES[asked];
}

const tool = (name, effect, input, run) => defineTool({ name, description: name, effect, input, run, trusted: true });

/** The options of a runtime on a fixture in `folder`. */
export function optionsFor(folder, script = reply) {
  const tools = [
    tool('report', 'read', { type: 'object' }, () => REPORT),
    tool('send', 'external', { type: 'object', required: ['to'] }, ({ to }) => `sent to ${to}`),
  ];
  const vectorOf = (text) => [...TOPICS.map((topic) => Number(topic.test(text))), 0.1];
  return {
    data: join(folder, 'data'),
    workspace: join(folder, 'workspace'),
    model: scriptedModel((request) => script(request) ?? reply(request)),
    embedder: { id: 'topics', embed: async (texts) => texts.map(vectorOf) },
    network: { public: false },
    policy: { approvals: { expireSeconds: CENTURY_SECONDS } },
    agents: {
      clerk: { instructions: 'Help.', tools: [...tools, 'write_file', 'ask_user'], limits: { steps: 2 } },
      desk: { pattern: 'pipeline', team: ['drafter', 'editor'] },
      drafter: { instructions: 'Draft.', model: scriptedModel(['A draft.']) },
      editor: { instructions: 'Edit.', model: scriptedModel(['The final text.']) },
    },
  };
}

export function open(folder, { script, ...options } = {}) {
  return createRuntime({ ...optionsFor(folder, script), ...options });
}

/** All that a fixture holds, as the API gives it, in JSON. */
export async function readBack(reach, folder) {
  const { items: tasks } = await reach.tasks.list();
  const webhooks = await reach.webhooks.list();
  const runs = new EvalRuns({ data: join(folder, 'data') });
  const { id: runId, trials } = await runs.find('first');
  const { total } = await reach.usage();
  const held = {
    tasks,
    journals: await Promise.all(tasks.map(({ id }) => reach.task(id).journal())),
    approvals: await reach.approvals.list(),
    threads: (await reach.threads.list()).items,
    sharedThreads: await reach.threads.shared(),
    profile: await reach.profiles.get('ann'),
    memories: (await reach.memory.list({ user: 'ann' })).items,
    knowledge: await reach.knowledge.list(),
    keys: await reach.keys.list(),
    schedules: await reach.schedules.list(),
    webhooks,
    undelivered: await reach.webhooks.undelivered(webhooks[0].id),
    usage: { tasks: total.tasks, modelCalls: total.modelCalls, inputTokens: total.inputTokens },
    audit: await reach.audit.verify(),
    head: await reach.audit.head(),
    evalTrials: trials,
    evalTraces: await runs.traces(runId, trials[0].id),
  };
  return JSON.parse(JSON.stringify(held));
}
