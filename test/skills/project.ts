import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scriptedModel } from 'agent-reach/testing';
import { onTestFinished, vi } from 'vitest';
import { stringify } from 'yaml';
import { openRuntime, scratchFolder } from '../support/runtime.js';

/** The files of a skill. With a `manifest` it has typed tools. */
export function skill(name, { manifest = undefined, body = `How to ${name}.`, files = {} } = {}) {
  const all = {
    'SKILL.md': `---\nname: ${name}\ndescription: The ${name} skill\n---\n${body}\n`,
    ...(manifest && { 'reach.skill.yaml': stringify(manifest) }),
    ...files,
  };
  return Object.fromEntries(Object.entries(all).map(([file, content]) => [`${name}/${file}`, content]));
}

/** A skill whose one tool is `go`. */
export function oneTool(name, tool, files = {}, manifest = {}) {
  return skill(name, { manifest: { ...manifest, tools: { go: { description: 'Goes', ...tool } } }, files });
}

/** Keeps the process's warnings out of the test's output, and gives their texts. */
function warnings() {
  const texts = [];
  const spy = vi.spyOn(process, 'emitWarning').mockImplementation((text) => void texts.push(text));
  onTestFinished(() => spy.mockRestore());
  return texts;
}

/** A runtime on a folder of skills, whose one agent holds `tools` and follows `script`. */
export async function skillProject(files, { script = ['Done.'], tools = ['*__*'], trust = false, ...options } = {}) {
  const folder = scratchFolder();
  const root = join(folder, 'skills');
  const write = (more) => {
    for (const [name, content] of Object.entries(more)) {
      mkdirSync(dirname(join(root, name)), { recursive: true });
      writeFileSync(join(root, name), content);
    }
  };
  write(files);
  const warned = warnings();
  const model = scriptedModel(script);
  const settings = { model, skills: [{ path: root, trust }], agents: { helper: { tools } }, ...options };
  const open = () => openRuntime(settings, folder);
  return { reach: await open(), open, model, folder, root, write, warned };
}

/** The names of the tools in the model's last request, in alphabetical order. */
export function offered(model) {
  return model.requests
    .at(-1)
    .prompt.tools.map(({ name }) => name)
    .sort();
}
