import { access, constants, statfs } from 'node:fs/promises';
import { dirname } from 'node:path';
import { failureOf, ReachError } from '../../base/error.js';
import { missingLocally } from '../../models/local/model.js';
import type { Tier } from '../../sandbox/tiers.js';
import type { Parts } from '../wiring/parts.js';
import { checkEmbedder, checkKnowledge } from './memory.js';
import { Skills } from './skills.js';
import { Tools } from './tools.js';

/** One finding of `reach.doctor()`. */
export interface Check {
  name: string;
  status: 'ok' | 'warn' | 'fail';
  detail: string;
  hint?: string;
}

const LOW_DISK_MB = 100;

type Finding = Omit<Check, 'name'>;

/** Each gives a finding, or throws the reason why it fails. */
const CHECKS: Record<string, (parts: Parts) => Finding | Promise<Finding>> = {
  node: (): Finding => ({ status: 'ok', detail: process.version }),
  store: checkStore,
  workspace: checkWorkspace,
  model: checkModel,
  'wasm sandbox': checkSandbox('wasm'),
  'process sandbox': checkSandbox('process'),
  'container sandbox': checkSandbox('container'),
  agents: checkAgents,
  'skills and servers': checkExtensions,
  embedder: checkEmbedder,
  knowledge: checkKnowledge,
};

/** Checks what a runtime depends on. It calls no model and downloads nothing. */
export function doctor(parts: Parts): Promise<Check[]> {
  return Promise.all(
    Object.entries(CHECKS).map(async ([name, check]): Promise<Check> => {
      try {
        return { name, ...(await check(parts)) };
      } catch (error) {
        const { message, hint } = failureOf(error, { code: 'internal', hint: '' });
        return { name, status: 'fail', detail: message, hint };
      }
    }),
  );
}

async function checkStore({ store, folders }: Parts): Promise<Finding> {
  await store.checkWritable();
  if (store.cluster) return { status: 'ok', detail: 'PostgreSQL' };
  const { bavail, bsize } = await statfs(folders.data);
  const freeMb = Math.floor((bavail * bsize) / 1e6);
  if (freeMb >= LOW_DISK_MB) return { status: 'ok', detail: folders.data };
  const detail = `${folders.data} has ${freeMb} MB free.`;
  return { status: freeMb > 0 ? 'warn' : 'fail', detail, hint: 'Free some disk space.' };
}

async function checkWorkspace({ folders }: Parts): Promise<Finding> {
  // The workspace is made on first write, so until then it is the nearest folder above it that must be writable.
  for (let folder = folders.workspace; ; folder = dirname(folder)) {
    const code = await access(folder, constants.W_OK).catch((error: NodeJS.ErrnoException) => error.code);
    if (code === undefined) return { status: 'ok', detail: folders.workspace };
    if (code === 'ENOENT' && folder !== dirname(folder)) continue;
    const hint = 'Give this user write access to it, or set `workspace` to another folder.';
    throw new ReachError({ code: 'invalid_config', message: `Cannot write to ${folder} (${code}).`, hint });
  }
}

async function checkModel({ agents }: Parts): Promise<Finding> {
  const models = new Set([...agents.configs.keys()].map((name) => agents.get(name).model.id));
  const detail = [...models].join(', ');
  const missing = new Set((await Promise.all([...models].map(missingLocally))).flat());
  if (missing.size === 0) return { status: 'ok', detail };
  return { status: 'warn', detail, hint: `The first task will download ${[...missing].join(' and ')}.` };
}

/** A missing tier only warns: the calls that need it are refused, and all else works. */
function checkSandbox(tier: Tier): (parts: Parts) => Promise<Finding> {
  return async ({ sandboxes }): Promise<Finding> => {
    try {
      return { status: 'ok', detail: await sandboxes.check(tier) };
    } catch (error) {
      const { message, hint } = failureOf(error, { code: 'sandbox_unavailable', hint: '' });
      return { status: 'warn', detail: message, hint };
    }
  };
}

async function checkExtensions(parts: Parts): Promise<Finding> {
  const all = (await Promise.all([new Skills(parts).list(), new Tools(parts).servers()])).flat();
  const failures = all.flatMap(({ failure }) => failure ?? []);
  if (!failures[0]) return { status: 'ok', detail: `${all.length} loaded` };
  return { status: 'warn', detail: failures.map(({ message }) => message).join(' '), hint: failures[0].hint };
}

async function checkAgents({ agents, teams }: Parts): Promise<Finding> {
  for (const name of agents.configs.keys()) {
    agents.check(name, await agents.kitFor(name));
    await teams.check(name);
  }
  return { status: 'ok', detail: [...agents.configs.keys()].join(', ') };
}
