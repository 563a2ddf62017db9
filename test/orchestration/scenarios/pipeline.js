import { call } from 'agent-reach/testing';

/** The second stage saves what the first wrote. */
export default ({ sideEffect }) => ({
  request: { agent: 'lead', input: 'Ann' },
  agents: {
    lead: { pattern: 'pipeline', team: ['writer', 'saver'] },
    writer: {},
    saver: { tools: [sideEffect('save', 'write')] },
  },
  script: ({ prompt, messages: [{ text }], turn }) => {
    if (prompt.tools.length === 0) return `Dear ${text}`;
    return turn === 0 ? call('save', { text }) : `Saved ${text}`;
  },
});
