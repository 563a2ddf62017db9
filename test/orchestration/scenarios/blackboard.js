import { cast, item, report } from '../cast.js';

/** One member waits for the other's post, and then takes the item that came with it. */
export default () => ({
  request: { agent: 'lead', input: 'Find and use the price' },
  agents: { lead: { pattern: 'blackboard', team: ['a', 'b'] }, a: {}, b: {} },
  script: cast({
    opener: JSON.stringify({ items: [item('find')] }),
    worker: ({ text }) =>
      text.endsWith('Do find')
        ? report('Found', { posts: [{ key: 'price', text: '$7' }], items: [item('use', [], 'b')] })
        : report(`Used ${text.match(/\$\d/g)}`, { posts: [], items: [] }),
    reporter: ({ text }) => text.match(/Used [^"]*/)[0],
  }),
});
