import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { inspectWorkflow, loadConfig } from 'agent-reach';
import { expect, test } from 'vitest';
import { openRuntime, scratchFolder } from '../support/runtime.js';

const SOUND = `variables: { tries: 0 }
nodes:
  start: { kind: start, next: look }
  look:
    kind: tool
    tool: read_file
    args:
      path: "{{ input }}"
    next: check
  check:
    kind: decision
    cases:
      - { if: 'look == "<ok>"', next: all }
    else: end
  all:
    kind: each
    in: "[1]"
    nodes:
      say: { kind: subtask, input: "{{ item }}", next: [] }
    next: end
  end: { kind: end, output: "{{ tries }}" }
`;

function project(workflow, config = 'agents:\n  flow: { workflow: flow.yaml, tools: [read_file] }\n') {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'flow.yaml'), workflow);
  writeFileSync(join(folder, 'reach.yaml'), config);
  return folder;
}

const reachIn = (cwd, ...args) =>
  spawnSync(process.execPath, [resolve('dist/cli/main.js'), ...args], { cwd, encoding: 'utf8' });

test.each([
  ['next: check', 'next: chek', 9, '"look" leads to "chek"'],
  ['    next: check\n', '', 4, 'the node "look" has no "next"'],
  ['    else: end\n', '', 10, 'no edge to take when no case holds'],
  ['next: all }', 'next: end }', 15, 'the node "all" cannot be reached from "start"'],
  ['{{ input }}', '{{ inptu }}', 7, 'unknown variable "inptu"'],
  ['{{ input }}', '{{ all }}', 7, '"all" has no value here'],
  ['{{ tries }}', '{{ item }}', 21, 'unknown variable "item"'],
  ['next: look', 'next: look, set: { trys: 1 }', 3, 'unknown variable "trys"'],
  ['else: end', 'else: look', 4, 'a cycle that has no bound'],
  ['else: end', 'else: [look, check]\n    visits: 2', 10, 'parallel branches within a cycle'],
  ['next: [] }', 'next: end }', 19, 'not a node beside it'],
  ['  say:', '  look:', 19, 'the name "look" is taken'],
  ['  all:', '  all-items:', 15, 'only letters, digits and _'],
  ['kind: tool', 'kind: tools', 5, 'one of start, tool, decision'],
  ['args:', 'arg:', 7, 'unknown key'],
  ['"{{ input }}"', '{{ input }}', 8, 'put quotes round'],
  ['{{ input }}', '{{ input + }}', 8, 'Unexpected token'],
  ['{{ input }}', '{{ +input }}', 8, 'is not supported'],
  ['{{ input }}', '{{ input', 8, 'is not followed by "}}"'],
  ['{ if:', '{ when:', 13, 'a case has "if" and no "when"'],
  ['tool: read_file', 'tool: write_file', 6, 'has no tool "write_file"'],
  ['kind: subtask', 'kind: subtask, agent: bob', 19, '"bob" is not in the team'],
])('%j written as %j is refused at line %i, as the runtime opens', async (right, wrong, line, cause) => {
  const folder = project(SOUND.replace(right, wrong));
  const error = await openRuntime(await loadConfig(join(folder, 'reach.yaml'))).catch((thrown) => thrown);
  expect(error.code).toBe('invalid_config');
  expect(error.message).toContain(`flow.yaml, line ${line}: `);
  expect(error.message).toContain(cause);
});

test('where a skill may yet bring a tool, only that check waits for a task', async () => {
  const config = 'skills: [.]\nagents:\n  flow: { workflow: flow.yaml }\n';
  const open = async (workflow) => openRuntime(await loadConfig(join(project(workflow, config), 'reach.yaml')));
  await expect(open(SOUND.replace('next: check', 'next: chek'))).rejects.toThrow('leads to "chek"');
  const reach = await open(SOUND);
  await expect(reach.submit({ input: 'go' })).rejects.toThrow('has no tool "read_file"');
  expect((await reach.tasks.list()).items).toEqual([]);
});

test('a fault in a workflow within the config, or in code, is placed too', async () => {
  const folder = project('', 'agents:\n  flow:\n    workflow:\n      nodes:\n        a: { kind: start, next: b }\n');
  expect(reachIn(folder, 'doctor').stdout).toMatch(/^✗ .*reach\.yaml, line 5: /);
  await expect(inspectWorkflow({ nodes: { a: { kind: 'start', next: 'b' } } })).rejects.toThrow('at nodes.a.next');
});

test('a workflow that holds itself is refused', async () => {
  const nodes = {};
  Object.assign(nodes, { again: { kind: 'loop', max: 1, nodes, next: [] } });
  await expect(inspectWorkflow({ nodes })).rejects.toThrow('nested more than 64 deep');
});

test('no tool can change a workflow file, even in the workspace', async () => {
  const folder = project(SOUND);
  const reach = await openRuntime({
    workspace: folder,
    agents: { flow: { workflow: join(folder, 'flow.yaml'), tools: ['read_file'] } },
  });
  expect((await reach.tools.call('write_file', { path: 'flow.yaml', content: '' })).error.code).toBe('path_read_only');
});

test('reach workflow graph prints Mermaid, in which labels stay text', () => {
  const folder = project(SOUND);
  expect(reachIn(folder, 'workflow', 'graph').stdout).toBe(`flowchart TD
  n0(["start"])
  n1["look"]
  n2{"check"}
  subgraph n3["each: all"]
    n4[["say"]]
  end
  n5(["end"])
  n0 --> n1
  n1 --> n2
  n2 -->|"look == #34;#60;ok#62;#34;"| n3
  n2 -->|"else"| n5
  n3 --> n5
`);
});

test('reach workflow check takes a file, and exits with 2 on a fault', () => {
  const { status, stderr } = reachIn(
    project(SOUND.replace('next: check', 'next: chek')),
    'workflow',
    'check',
    'flow.yaml',
  );
  expect([status, stderr]).toEqual([2, expect.stringContaining('Did you mean "check"?')]);
});
