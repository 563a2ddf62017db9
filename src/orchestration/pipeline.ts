import type { Json } from '../base/json.js';
import type { Run } from '../task/run.js';
import { outputOf, plainText } from './message.js';
import type { Team } from './team.js';

/** Each member's output is the next one's input. The first hears the thread, and the last gives the answer. */
export async function pipeline(run: Run, team: Team): Promise<Json> {
  const { history, images, output } = team.place.assignment;
  const stages = team.config.team;
  let passed: Json = team.input;
  for (const [at, agent] of stages.entries()) {
    const first = at === 0 ? { history, images } : {};
    const last = at === stages.length - 1 ? { output, stream: true } : {};
    passed = outputOf(
      await team.delegate(run, `stage/${at + 1}`, { agent, input: plainText(passed), ...first, ...last }),
    );
  }
  return passed;
}
