import { call } from 'agent-reach/testing';
import { cast, orders, report } from '../cast.js';

const jobs = ['Ann', 'Bob'].map((task) => ({ agent: 'mailer', task }));

/** Two sub-agents in parallel, each of which waits for an approval. */
export default ({ sideEffect }) => ({
  request: { agent: 'lead', input: 'Write to both' },
  agents: { lead: { pattern: 'supervisor', team: ['mailer'] }, mailer: { tools: [sideEffect('send')] } },
  script: cast({
    supervisor: ({ text }) => (text.includes('Jobs so far') ? orders() : orders(jobs)),
    worker: ({ text, turn }) =>
      turn === 0 ? call('send', { to: text }) : report('Sent', { evidence: [{ claim: text, source: 'outbox' }] }),
  }),
});
