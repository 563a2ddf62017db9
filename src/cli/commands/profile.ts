import type { Command } from 'commander';
import type { JsonObject } from '../../index.js';
import { valueText } from '../format.js';
import { type RuntimeSession, withRuntime } from '../session.js';

type ProfileSession = RuntimeSession<{ user: string }>;

/** `reach profile` */
export function define(profile: Command): void {
  const command = (usage: string, description: string): Command =>
    profile.command(usage).description(description).option('--user <id>', 'whose profile', 'local');
  command('show', "Show a user's profile").action(withRuntime((session: ProfileSession) => update(session, {})));
  command('set <field> <value>', 'Set a field, which then fills and grounds arguments of that name').action(
    withRuntime((session: ProfileSession, field: string, value: string) => update(session, { [field]: value })),
  );
  command('unset <field>', 'Remove a field').action(
    withRuntime((session: ProfileSession, field: string) => update(session, { [field]: null })),
  );
}

async function update(session: ProfileSession, fields: JsonObject): Promise<void> {
  const profile = await session.reach.profiles.update(session.options.user, fields);
  session.print(profile, valueText(profile));
}
