import { defineTool } from 'agent-reach';
import { call } from 'agent-reach/testing';

const lookup = defineTool({
  name: 'lookup',
  description: 'Look up a name',
  input: { type: 'object' },
  effect: 'read',
  run: ({ name }) => `${name}@example.com`,
});

const addresses = ({ messages }) => messages.flatMap(({ text }) => text?.match(/\w+@example\.com/g) ?? []).join(', ');

/** Two reads, a write, and a mail that needs approval. */
export default ({ sideEffect }) => ({
  agents: { mailer: { tools: [lookup, sideEffect('save', 'write'), sideEffect('send')] } },
  request: { input: 'Mail Ann and Bob' },
  script: [
    [call('lookup', { name: 'ann' }), call('lookup', { name: 'bob' })],
    (request) => [call('save', { draft: 1 }), call('send', { to: addresses(request) })],
    (request) => `Sent to ${addresses(request)}.`,
  ],
});
