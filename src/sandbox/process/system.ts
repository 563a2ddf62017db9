import { existsSync, lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isWithin } from '../files/paths.js';
import { covering, type Mount, type Share } from '../mounts.js';

const ROOT_FOLDERS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/nix/store'];

/** The parts of /etc that programs need. The rest describes the host, and some of it is secret. */
const SETTINGS = [
  'alternatives',
  'ld.so.cache',
  'localtime',
  'fonts',
  'ssl/certs',
  'ssl/cert.pem',
  'pki/tls/certs',
  'pki/ca-trust',
  'ca-certificates/extracted',
].map((name) => `/etc/${name}`);

/** Where this runtime's own Node appears, as it is often installed under a home folder. */
const NODE = '/reach/node';

/** The host's installed software, as a sandbox sees it. */
export interface System {
  mounts: Mount[];
  /** Pairs of target and path. */
  links: [string, string][];
  path: string;
}

/** Finds the system's folders and the operator's `software`, hiding any of `privateFolders` that lie in them. */
export function findSystem(software: readonly string[], privateFolders: string[]): System {
  const roots = ROOT_FOLDERS.filter((path) => existsSync(path));
  const links = roots.filter((path) => lstatSync(path).isSymbolicLink());
  const folders = [...roots.filter((path) => !links.includes(path)), ...SETTINGS, ...software];
  const prefix = dirname(dirname(process.execPath));
  const hasOwnNode = !isWithin('/usr', prefix);
  const node = hasOwnNode ? ['bin', 'lib'].map((name) => [join(prefix, name), `${NODE}/${name}`] as const) : [];

  const shares = [...folders.map((path) => [path, path] as const), ...node]
    .filter(([from]) => existsSync(from))
    .map(([from, at]): Share => ({ kind: 'read-only', from: realpathSync(from), at }));
  const prefixes = new Set([...software, ...(hasOwnNode ? [NODE] : []), '/usr/local', '/usr', '/']);
  return {
    mounts: shares.flatMap((share) => [share, ...covering(share, privateFolders)]),
    links: links.map((path) => [readlinkSync(path), path]),
    path: [...prefixes].map((folder) => join(folder, 'bin')).join(':'),
  };
}
