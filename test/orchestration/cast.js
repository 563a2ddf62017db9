/** A worker's report, as a model writes it. */
export const report = (summary, more = {}) => JSON.stringify({ summary, evidence: [], confidence: 0.9, ...more });

/** A step of a plan. */
export const step = (id, after = [], more = {}) => ({
  id,
  goal: `Do ${id}`,
  tools: [],
  expectedOutput: 'Text',
  doneWhen: 'It is there',
  after,
  ...more,
});

/** A supervisor's orders for one round. */
export const orders = (assign = [], sendBack = []) => JSON.stringify({ assign, sendBack });

/** An item for a blackboard. */
export const item = (id, after = [], agent = null) => ({ id, goal: `Do ${id}`, agent, after });

export const ACCEPT = '{"accepted": true, "feedback": ""}';

const PARTS = {
  planner: 'Plan the task',
  reviewer: 'Check whether the report',
  supervisor: 'You lead a team',
  opener: 'Break the task into items',
  reporter: 'Answer the task from the reports',
};

/**
 * A script for a whole team, with a line for each part: those above, and `worker` for anyone else.
 * A line is a reply, the replies of one conversation, or a function of the request and of `text`, its first message.
 */
export function cast(lines) {
  return (request) => {
    const part = Object.keys(PARTS).find((name) => request.prompt.system.includes(PARTS[name])) ?? 'worker';
    const line = { reviewer: ACCEPT, reporter: 'The answer.', ...lines }[part];
    if (typeof line === 'function') return line({ ...request, text: request.messages[0].text });
    return Array.isArray(line) ? line[request.turn] : line;
  };
}
