import type { Command } from 'commander';
import { loadConfig } from '../../index.js';
import { table, timeText } from '../format.js';
import { safeLine } from '../safe-text.js';
import { type RuntimeSession, withRuntime } from '../session.js';

interface KeyOptions {
  user: string;
  role?: string[];
  domain?: string[];
  backend?: boolean;
  name?: string;
}

/** `reach keys` */
export function define(keys: Command): void {
  keys.command('list', { isDefault: true }).description('Show every key').action(withRuntime(list));
  keys
    .command('create')
    .description('Make a key, and print its secret this once')
    .requiredOption('--user <id>', 'whose key it is')
    .option('--role <names...>', 'its roles; admin sees everything and manages keys')
    .option('--domain <names...>', 'the data domains that it holds')
    .option('--backend', 'let it act for end users of its own, named by the Reach-User header')
    .option('--name <text>', 'what it is for')
    .action(withRuntime(create));
  keys.command('revoke <id>').description('Stop a key from working, at once').action(withRuntime(revoke));
}

async function list(session: RuntimeSession): Promise<void> {
  const items = await session.reach.keys.list();
  const text = table(
    items,
    {
      ID: (key) => key.id,
      USER: (key) => (key.backend ? `${key.user} (backend)` : key.user),
      ROLES: (key) => key.roles.join(', '),
      NAME: (key) => key.name,
      CREATED: (key) => timeText(key.createdAt),
      REVOKED: (key) => key.revokedAt && timeText(key.revokedAt),
    },
    'There are no keys.',
  );
  session.print({ items, next: null }, text);
}

async function create(session: RuntimeSession<KeyOptions>): Promise<void> {
  const { user, role: roles, domain: domains, backend, name } = session.options;
  const key = await session.reach.keys.create({ user, roles, domains, backend, name });
  session.screen.note(`Made the key ${key.id} for ${safeLine(user)}. Its secret is shown this once.`);
  await warnOfUnknownRoles(session, key.roles);
  session.print(key, key.secret);
}

/** Only a warning, since a role may serve just to approve calls, or be added to the policy later. */
async function warnOfUnknownRoles({ options, screen }: RuntimeSession, roles: string[]): Promise<void> {
  const known = (await loadConfig(options.config)).policy?.roles;
  if (!known) return;
  for (const role of roles.filter((each) => each !== 'admin' && !Object.hasOwn(known, each))) {
    const names = Object.keys(known).join(', ');
    screen.note(safeLine(`Warning: the role "${role}" grants no tool or domain. \`policy.roles\` has: ${names}.`));
  }
}

async function revoke(session: RuntimeSession, id: string): Promise<void> {
  await session.reach.keys.revoke(id);
  session.print({ id, revoked: true }, `Revoked the key ${id}.`);
}
