import { call } from 'agent-reach/testing';
import { cast, report, step } from '../cast.js';

/** A step with a side effect, and one that needs its result. */
export default ({ sideEffect }) => ({
  request: { input: 'Save and tell' },
  agents: { lead: { pattern: 'plan', tools: [sideEffect('save', 'write')] } },
  script: cast({
    planner: JSON.stringify({ steps: [step('a', [], { tools: ['save'] }), step('b', ['a'])] }),
    worker: ({ text, turn }) => {
      if (text.includes('"summary":"Saved"')) return report('Told');
      return turn === 0 ? call('save') : report('Saved');
    },
    reporter: ({ text }) => text.match(/Saved|Told/g).join(),
  }),
});
