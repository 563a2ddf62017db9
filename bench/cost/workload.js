// The task that every framework runs: one tool call a step, each giving 1 KB, and then a streamed answer of 50 words.
export const INSTRUCTIONS = 'You are a helpful assistant. Use the lookup tool.';
export const INPUT = 'Look up the keys and summarise them.';
export const WORDS = Array.from({ length: 50 }, (_, n) => `word${n} `);

export const TOOL = {
  name: 'lookup',
  description: 'Look up a value by key',
  schema: { type: 'object', properties: { key: { type: 'string' } }, required: ['key'], additionalProperties: false },
};

const VALUE = 'Pack my box with five dozen liquor jugs. '.repeat(25);

/** Through a buffer, so that each result is a string of its own, as one read from a file or socket would be. */
export const lookUp = (key) => Buffer.from(`${key}: ${VALUE}`).toString();

/** `warmUp` tasks run unmeasured, then `tasks`, with `width` in flight. The delays are the mock model's. */
export const SCENARIOS = {
  cpu: { steps: 5, warmUp: 100, tasks: 500, width: 50 },
  paced: { steps: 5, warmUp: 100, tasks: 200, width: 50, gapMs: 10 },
  long: { steps: 50, warmUp: 10, tasks: 30, width: 5 },
  memory: { steps: 5, warmUp: 0, tasks: 1000, width: 1000, delayMs: 1000 },
  cold: { steps: 5, warmUp: 0, tasks: 1, width: 1 },
};
