import { resolve } from 'node:path';
import type { Tinypool } from 'tinypool';
import { z } from 'zod';
import { guardedSecrets } from '../../base/cut.js';
import { withDeadline } from '../../base/deadline.js';
import { messageOf, ReachError } from '../../base/error.js';
import type { Tool } from '../../gate/tool.js';
import type { Files } from '../../sandbox/files/files.js';
import { fileTool } from './file-tool.js';
import type { Findings, Search } from './search-worker.js';
import { fileResource } from './version.js';

const SEARCH_SECONDS = 20;
const TOO_SLOW = {
  code: 'search_timeout',
  message: `The search took over ${SEARCH_SECONDS} s.`,
  hint: 'Use a simpler pattern, or narrow the search with `path` or `glob`.',
};

/** Shared by the process. Threads start when needed, end when idle and never keep it alive. */
let pool: Tinypool | undefined;

/** Makes `search_files`. */
export function searchFilesTool(files: Files): Tool {
  return fileTool(files, {
    name: 'search_files',
    description: 'Search all text files for a word or pattern, ignoring case. Gives each file and line.',
    input: z.object({
      pattern: z.string().min(1).max(1000).describe('A word or a regular expression'),
      path: z.string().optional().describe('Leave out to search everything'),
      glob: z.string().max(200).optional().describe('Only file names like this, such as *.md'),
    }),
    seldom: ['path', 'glob'],
    effect: 'read',
    timeoutMs: (SEARCH_SECONDS + 5) * 1000,
    paths: ({ path = '.' }) => ({ start: [path, 'read'] }),
    async run({ pattern, path, glob }, { start }, { view, context }): Promise<Findings> {
      const starts = path === undefined && view.project ? [start, view.placeOf(view.project)] : [start];
      const { workspace, project } = context;
      const search = {
        folders: files.folders,
        caller: { workspace, project },
        starts,
        glob,
        pattern: compile(pattern),
        secrets: guardedSecrets(),
      };
      const findings = await inWorker(search, context.signal);
      const { isBarred } = context;
      if (!isBarred) return findings;
      const isOpen = (name: string): boolean => !isBarred(fileResource({ path: resolve(view.workspace, name) }));
      const matches = findings.matches.filter((match) => isOpen(match.path));
      return { ...findings, matches, unread: findings.unread.filter(isOpen) };
    },
    toText: findingsText,
  });
}

function compile(pattern: string): RegExp {
  try {
    return new RegExp(pattern, pattern.includes('\\p{') ? 'iu' : 'i');
  } catch (error) {
    const hint = 'Put \\ before any of .*+?()[]{}|^$ that is meant as it stands.';
    throw new ReachError({ code: 'bad_pattern', message: messageOf(error), hint });
  }
}

/** A pattern can take for ever on one line, and only a thread can be ended in the middle of that. */
async function inWorker(search: Search, signal: AbortSignal): Promise<Findings> {
  const { Tinypool } = await import('tinypool');
  const filename = new URL('./search-worker.js', import.meta.url).href;
  pool ??= new Tinypool({ filename, minThreads: 0, maxThreads: 4, idleTimeout: 30_000, execArgv: [] });
  const searching = pool;
  return withDeadline({ ms: SEARCH_SECONDS * 1000, failure: TOO_SLOW, signal }, async (limited) => {
    const outcome = await searching.run(search, { signal: limited }).finally(() => limited.throwIfAborted());
    if ('failure' in outcome) throw new ReachError(outcome.failure);
    return outcome;
  });
}

function findingsText({ matches, truncated, unread }: Findings): string {
  const lines = matches.map(({ path, line, text }) => `${path}:${line}: ${text}`);
  if (matches.length === 0) lines.push('No line matches.');
  if (truncated) lines.push(`Only the first ${matches.length} are shown. Narrow it with \`path\` or \`glob\`.`);
  if (unread.length > 0) lines.push(`Not searched, but read_file may read them: ${unread.join(', ')}`);
  return lines.join('\n');
}
