import { defineTool } from 'agent-reach';
import { call } from 'agent-reach/testing';

/** A tool whose steps make a branch of their own. The first takes longer, so that the two interleave. */
const errand = defineTool({
  name: 'errand',
  description: 'Work something out and send it',
  input: { type: 'object' },
  effect: 'read',
  async run({ to, delayMs }, context) {
    const text = await context.step(
      'draft',
      () => new Promise((resolve) => setTimeout(resolve, delayMs, `Dear ${to}`)),
    );
    await context.call('send', { text });
    return text;
  },
});

/** Two parallel branches, each with a recorded step, an approval and a side effect. */
export default ({ sideEffect }) => ({
  agents: { runner: { tools: [errand, sideEffect('send')] } },
  request: { input: 'Run both errands' },
  script: [
    [call('errand', { to: 'Ann', delayMs: 10 }), call('errand', { to: 'Bob', delayMs: 0 })],
    ({ messages }) => messages.flatMap(({ text }) => text?.match(/Dear \w+/g) ?? []).join(' and '),
  ],
});
