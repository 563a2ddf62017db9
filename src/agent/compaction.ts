import { z } from 'zod';
import { ReachError } from '../base/error.js';
import { head } from '../base/text.js';
import { estimateTokens } from '../base/tokens.js';
import { handleOf } from '../gate/excerpt.js';
import { markExternal } from '../gate/result-text.js';
import { checkerOf } from '../gate/schema.js';
import type { Payloads, Summary } from '../journal/events.js';
import type { Message } from '../journal/message.js';
import type { Run } from '../task/run.js';
import { archiveOf, readArtifact } from '../tools/read-artifact.js';
import { notesAt } from '../tools/update-notes.js';
import type { Agent } from './agent.js';
import type { AgentInput } from './conversation.js';
import { callModel } from './model-call.js';
import { compactedText, SUMMARISER } from './prompts.js';
import { readJson } from './read-json.js';
import type { Cut } from './window.js';

const MOST_SUMMARY_TOKENS = 3000;
const SUMMARISER_PROMPT = { system: SUMMARISER, tools: [] };

const list = z.array(z.string()).catch([]);
const summarySchema = z.object({
  summary: z.string().min(1),
  key_decisions: list,
  open_tasks: list,
  user_preferences: list,
});

/** Turns the messages before a cut into a summary and an archive. The request and the notes are carried over whole. */
export async function compact(
  run: Run,
  agent: Agent,
  input: AgentInput,
  { messages, archive: earlier }: { messages: readonly Message[]; archive?: string },
  cut: Cut,
): Promise<Omit<Payloads['epoch.opened'], 'prompt'>> {
  const dropped = messages.slice(0, cut.at).map(render);
  const kept = messages.slice(cut.at);
  const summary = await summarise(run.branch('summary'), agent, abridge(dropped, cut.sourceTokens));
  const room = Math.min(cut.summaryTokens, MOST_SUMMARY_TOKENS);
  const gist = abridge(summary ? Object.entries(summary).map(renderPart) : dropped, room);

  const archive = handleOf(run.keep(archiveOf(dropped.join('\n\n'), earlier)));
  const notes = notesAt(run);
  const keepsRequest = kept.some((message) => message.role === 'user' && message.text === input.text);
  const text = compactedText({
    summary: dropped.some((line) => line.includes('<external')) ? markExternal(gist, 'summary') : gist,
    archive: agent.grant.tools.has(readArtifact.name) ? archive : undefined,
    notes: Object.keys(notes).length > 0 ? JSON.stringify(notes) : undefined,
    request: keepsRequest ? undefined : input.text,
  });
  return { compaction: { text, kept: kept.length, archive, summary }, images: keepsRequest ? undefined : input.images };
}

/** Gives nothing if the model fails or writes something else, and the task goes on with an abridgement. */
async function summarise(run: Run, agent: Agent, conversation: string): Promise<Summary | undefined> {
  try {
    const { reply } = await callModel(run, agent, {
      prompt: SUMMARISER_PROMPT,
      messages: [{ role: 'user', text: conversation }],
      outputSchema: checkerOf(summarySchema, 'a summary').jsonSchema,
      aside: true,
    });
    return summarySchema.safeParse(readJson(reply.text)).data;
  } catch (error) {
    if (error instanceof ReachError) return undefined;
    throw error;
  }
}

function render(message: Message): string {
  if (message.role === 'user') return `User: ${message.text}`;
  if (message.role === 'tool') return `Result of ${message.call.name}: ${message.text}`;
  const calls = message.reply.calls.map((call) => `${call.name}(${call.arguments})`);
  return `Assistant: ${[message.reply.text, ...calls].filter(Boolean).join('\n')}`;
}

function renderPart([name, value]: [string, string | string[]]): string {
  return `${name}: ${[value].flat().join('; ')}`;
}

/** Fits texts into some tokens by cutting the longest first, so that short ones, such as a user's words, stay whole. */
function abridge(texts: readonly string[], tokens: number): string {
  const costs = texts.map((text) => estimateTokens(text) + 1);
  let left = tokens;
  let allowance = Number.POSITIVE_INFINITY;
  for (const [done, cost] of costs.toSorted((a, b) => a - b).entries()) {
    if (cost * (costs.length - done) > left) {
      allowance = left / (costs.length - done);
      break;
    }
    left -= cost;
  }

  const shorten = (text: string, cost: number): string =>
    cost <= allowance ? text : `${head(text, Math.max(Math.floor((text.length * (allowance - 2)) / cost), 0))}…`;
  return texts.map((text, at) => shorten(text, costs[at] as number)).join('\n');
}
