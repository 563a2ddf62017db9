const add = { total: '{{ total + item }}' };

const nodes = {
  pick: { kind: 'decision', question: 'Save?', cases: [{ when: 'Yes', next: 'all' }] },
  all: {
    kind: 'each',
    in: [1, 2],
    parallel: 2,
    nodes: {
      put: { kind: 'tool', tool: 'save', args: { n: '{{ item }}' }, set: add, next: [], onError: 'unknown' },
      // A call that a kill left in doubt, and that a person found to have gone through.
      unknown: { kind: 'value', set: add, next: [] },
    },
    next: 'done',
  },
  done: { kind: 'end', confirm: true, output: '{{ total }}' },
};

/** A judged edge, parallel side effects that change one variable, and a confirmation. */
export default ({ sideEffect }) => ({
  request: { input: 'go' },
  agents: { flow: { workflow: { variables: { total: 0 }, nodes }, tools: [sideEffect('save', 'write')] } },
  script: ['{"option": 1}'],
});
