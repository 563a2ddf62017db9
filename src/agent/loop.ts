import type { Run } from '../task/run.js';
import type { Agent } from './agent.js';
import { AnswerReader } from './answer.js';
import { makeCalls } from './calls.js';
import { type AgentInput, Conversation } from './conversation.js';
import { offer } from './offer.js';
import { Progress } from './progress.js';
import { REPEAT_WARNING } from './prompts.js';

/**
 * The agent loop: ask the model, make its calls, and go round until it answers or a budget is spent.
 * Every model call and tool call is a recorded step, so a resume is just this function run again.
 */
export async function runAgent(run: Run, defined: Agent, input: AgentInput): Promise<unknown> {
  const agent = offer(run, defined);
  const conversation = await Conversation.open(run, agent, input);
  const progress = new Progress(run, agent);
  const answers = new AnswerReader(agent);

  for (;;) {
    const turn = run.branch(`turn/${progress.next()}`);
    const reply = await conversation.reply(turn);

    if (reply.calls.length > 0) {
      const results = await makeCalls(turn, agent, reply);
      await conversation.addResults(results);
      progress.noteCalls(reply.calls, results);
      if (progress.stalled) await conversation.tell(turn.branch('note'), { text: REPEAT_WARNING });
      continue;
    }

    const answer = await answers.read(turn, reply);
    if (answer.correction === undefined) return answer.output;
    if (answer.failed) progress.noteWrongAnswer(answer.correction);
    await conversation.tell(turn.branch('note'), { text: answer.correction });
  }
}
