import { mkdirSync } from 'node:fs';
import { ReachError } from '../base/error.js';
import { excerpt } from '../base/text.js';
import { followLinks } from './files/paths.js';
import type { FileView } from './files/view.js';
import type { Launch } from './launcher.js';
import type { Limits } from './limits.js';
import { guarded, insidePath, type Share, WORKSPACE } from './mounts.js';

/** A program to run in a sandbox, with all that it needs. It gets nothing that is not declared here. */
export interface Program {
  /** A name on the sandbox's PATH, or a path inside it. No shell reads this or `args`. */
  command: string;
  args?: readonly string[];
  /** Added to a minimal environment. The values appear on no command line, so secrets go here. */
  env?: Readonly<Record<string, string>>;
  /** Absolute host paths to show read-only, each at its `insidePath`. Key files in them stay hidden. */
  readOnly?: readonly string[];
  /** With `false` it gets no workspace, and starts in an empty `/tmp`. */
  workspace?: boolean;
  /** The folder, inside, in which it starts instead. */
  folder?: string;
  /** Hosts that it may reach through the proxy, written as in `network.allow`. The network rules apply as well. */
  hosts?: readonly string[];
  /** Its own image, which takes the container tier. */
  image?: string;
  limits?: Partial<Limits>;
}

/** Linux takes no longer argument, and a container engine no longer variable. */
const MAX_WORD_BYTES = 128 * 1024 - 1;

const ENVIRONMENT = { HOME: '/tmp', USER: 'sandbox', LANG: 'C.UTF-8', PYTHONUNBUFFERED: '1' };

/** Decides what a program sees of the host. */
export async function planLaunch(program: Program, view: FileView, limits: Limits): Promise<Launch> {
  const argv = [program.command === process.execPath ? 'node' : program.command, ...(program.args ?? [])];
  const env = { ...ENVIRONMENT, ...program.env };
  checkWords(argv, env);

  const hasWorkspace = program.workspace ?? true;
  const shares = (program.readOnly ?? []).map(
    (path): Share => ({ kind: 'read-only', from: followLinks(path), at: insidePath(path) }),
  );
  if (hasWorkspace) {
    mkdirSync(view.workspace, { recursive: true });
    shares.push({ kind: 'writable', from: view.workspace, at: WORKSPACE });
  }
  const mounts = await Promise.all(shares.map((share) => guarded(share, view)));
  const { folder = hasWorkspace ? WORKSPACE : '/tmp' } = program;
  return { argv, env, mounts: mounts.flat(), folder, limits, image: program.image };
}

function checkWords(argv: string[], env: Record<string, string>): void {
  const isUnfit = (word: string): boolean => word.includes('\0') || Buffer.byteLength(word) > MAX_WORD_BYTES;
  const word = argv.find(isUnfit);
  const name = Object.entries(env).find(([key, value]) => !/^[A-Za-z_]\w*$/.test(key) || isUnfit(key + value))?.[0];
  if (word === undefined && name === undefined) return;
  throw new ReachError({
    code: 'bad_command',
    message: `"${excerpt(word ?? name ?? '', 60)}" cannot be passed to a program.`,
    hint: 'Arguments and variables hold no NUL and at most 128 KB, and names are plain words. Pass data on stdin.',
  });
}
