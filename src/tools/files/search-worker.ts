import { statSync } from 'node:fs';
import { type Failure, ReachError } from '../../base/error.js';
import { head } from '../../base/text.js';
import { checkDecoded, sourceText } from '../../documents/decode.js';
import { formatOf } from '../../documents/format.js';
import { readBytes } from '../../sandbox/files/disk.js';
import { FileView, type Folders, type Place, type Visitor } from '../../sandbox/files/view.js';
import { walk } from '../../sandbox/files/walk.js';
import { lineBreakOf } from './line-break.js';

/** What to look for, and where. */
export interface Search {
  folders: Folders;
  caller: Visitor;
  starts: Place[];
  glob?: string;
  pattern: RegExp;
  /** Taken out before the search, or a pattern could find one out a character at a time. */
  secrets: readonly string[];
}

/** What a search found. */
export interface Findings {
  matches: { path: string; line: number; text: string }[];
  truncated: boolean;
  /** The first few files whose text could not be searched, so that no match is not taken for proof. */
  unread: string[];
}

const MAX_MATCHES = 1000;
const MAX_UNREAD = 20;
const SHOWN_LENGTH = 240;

/** Runs a search. An error does not keep its class across threads, so it is returned as data. */
export default async function search(job: Search): Promise<Findings | { failure: Failure }> {
  const findings: Findings = { matches: [], truncated: false, unread: [] };
  try {
    for await (const file of filesOf(job)) {
      const text = await textOf(file).catch(() => undefined);
      if (text === undefined && findings.unread.length < MAX_UNREAD) findings.unread.push(file.name);
      if (text) addMatches(findings, file.name, job.secrets.reduce(masked, text), job.pattern);
      if (findings.truncated) break;
    }
    return findings;
  } catch (error) {
    if (!(error instanceof ReachError)) throw error;
    return { failure: { code: error.code, message: error.message, hint: error.hint } };
  }
}

async function* filesOf({ folders, caller, starts, glob = '*' }: Search): AsyncGenerator<Place> {
  const view = new FileView(folders, caller);
  const names = globPattern(glob);
  const seen = new Set<string>();
  for (const start of starts) {
    if (statSync(start.path, { throwIfNoEntry: false })?.isFile()) return yield start;
    for await (const entry of walk(view, start, Infinity)) {
      if (entry.type === 'file' && names.test(entry.name) && !seen.has(entry.path)) yield entry;
      seen.add(entry.path);
    }
  }
}

/** Matches the end of a path, with `*`, `**`, `?` and `{a,b}`. */
function globPattern(glob: string): RegExp {
  const wildcards: Record<string, string> = { '**/': '(.*/)?', '**': '.*', '*': '[^/]*', '?': '[^/]' };
  const source = glob
    .replace(/\*\*\/?|[*?.+^$()[\]|\\]/g, (token) => wildcards[token] ?? `\\${token}`)
    .replace(/\{([^{}]*)\}/g, (_, choices: string) => `(${choices.replaceAll(',', '|')})`);
  return new RegExp(`(^|[/\\\\])${source}$`, 'i');
}

async function textOf(file: Place): Promise<string> {
  const bytes = await readBytes(file);
  return formatOf(bytes, file) === 'binary' ? '' : checkDecoded(sourceText(bytes, file));
}

/** Every line keeps its number. */
function masked(text: string, secret: string): string {
  return text.replaceAll(secret, secret.replace(/.+/g, '[secret]'));
}

function addMatches(findings: Findings, path: string, text: string, pattern: RegExp): void {
  for (const [index, line] of text.split(lineBreakOf(text) === '\r' ? '\r' : /\r?\n/).entries()) {
    const at = line.search(pattern);
    if (at === -1) continue;
    findings.truncated = findings.matches.length === MAX_MATCHES;
    if (findings.truncated) return;
    const from = line.length > SHOWN_LENGTH ? Math.max(at - SHOWN_LENGTH / 3, 0) : 0;
    findings.matches.push({ path, line: index + 1, text: head(line.slice(from), SHOWN_LENGTH).toWellFormed().trim() });
  }
}
