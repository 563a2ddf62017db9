import { z } from 'zod';
import type { BoardItem } from '../journal/team-events.js';
import type { Run } from '../task/run.js';
import { anomaly } from './anomaly.js';
import { Board, type Claim } from './board.js';
import { conclude } from './conclude.js';
import { consult } from './consult.js';
import { inOrder } from './dependencies.js';
import { AT_BOARD, brief, OPENER } from './prompts.js';
import { assign, type Finding, REPORT } from './report.js';
import type { Team } from './team.js';

/** Members claim items from a shared board, post what they find and add items, until all is done or nobody can go on. */
export async function blackboard(run: Run, team: Team): Promise<unknown> {
  const input = brief({ Task: team.input, Members: team.members });
  const output = z.object({ items: itemsSchema(team).refine((items) => items.length > 0, 'give at least one item') });
  const opening = await consult(run, team, 'opener', { instructions: OPENER, input, output });

  const board = new Board(run, team.config.limits.assignments);
  board.change(run.branch('open'), { action: 'open', items: opening.items });

  const findings = new Map<string, Finding>();
  const serve = async (agent: string, seat: number): Promise<void> => {
    for (let count = 1; ; count++) {
      const turn = run.branch(`member/${seat + 1}/${count}`);
      const claim = await board.claim(turn.branch('claim'), agent);
      if (!claim) return;
      findings.set(claim.item.id, await work(turn, team, agent, board, claim));
    }
  };
  await Promise.all(team.config.team.map(serve));

  const finished = [...board.now.items.keys()].flatMap((id) => findings.get(id) ?? []);
  return conclude(run, team, [...finished, ...leftOver(run, board)], { Posts: board.now.posts });
}

async function work(run: Run, team: Team, agent: string, board: Board, { item, seen }: Claim): Promise<Finding> {
  const items = [...seen.items.values()].map(({ id, goal, status }) => ({ id, goal, status }));
  const input = brief({
    'The whole task': team.input,
    Members: team.members,
    Items: items,
    Posts: seen.posts,
    'Your item': item.goal,
  });
  const schema = REPORT.extend({
    posts: z.array(z.object({ key: z.string(), text: z.string() })),
    items: itemsSchema(team),
  });
  const finding = await assign(run, team, item.goal, { agent, instructions: AT_BOARD, input }, schema);
  if (!finding.report) {
    board.change(run.branch('post'), { action: 'fail', item: item.id });
    return finding;
  }

  const { posts = [], items: added = [], ...report } = finding.report;
  const result = { key: item.id, text: report.summary };
  board.change(run.branch('post'), { action: 'finish', item: item.id, items: added, posts: [result, ...posts] });
  return { ...finding, report };
}

function itemsSchema({ config }: Team): z.ZodType<BoardItem[]> {
  const item = z.object({
    id: z.string().min(1),
    goal: z.string().min(1),
    agent: z.enum(config.team).nullable(),
    after: z.array(z.string()),
  });
  return z
    .array(item)
    .refine((items) => new Set(items.map(({ id }) => id)).size === items.length, 'give each item its own id');
}

/** The items that nobody could claim, which are an anomaly. */
function leftOver(run: Run, board: Board): Finding[] {
  const open = [...board.now.items.values()].filter(({ status }) => status === 'open');
  if (open.length === 0) return [];
  const { stuck } = inOrder(open);
  const ids = (stuck.length > 0 ? stuck : open).map(({ id }) => id).join(', ');
  const { message } =
    stuck.length > 0
      ? anomaly(run, 'wait_cycle', `These items wait for each other: ${ids}.`)
      : anomaly(run, 'stalled', `These items wait for work that failed or is missing, or are over the limit: ${ids}.`);
  return [{ work: 'The board', problem: message }];
}
