import { Activity } from './activity.js';
import { Aliases } from './aliases.js';
import { Batches } from './batches.js';
import type { Database } from './database.js';
import { type Appender, GroupCommit, plainAppender } from './group-commit.js';
import { Inbox } from './inbox.js';
import { Journals } from './journals.js';
import { Keys } from './keys.js';
import type { Cluster } from './postgres/cluster.js';
import type { Presence } from './presence.js';
import { Profiles } from './profiles.js';
import { Resources } from './resources.js';
import { Schedules } from './schedules.js';
import { holdersFolder, openEmbedded } from './sqlite/embedded.js';
import { openSqlite } from './sqlite/open.js';
import { FileLockPresence } from './sqlite/presence.js';
import { Tasks } from './tasks.js';
import { Threads } from './threads.js';
import { Webhooks } from './webhooks.js';

/** Everything that outlives a process. */
export class Store {
  readonly database: Database;
  readonly commits: GroupCommit;
  readonly journals: Journals;
  readonly tasks: Tasks;
  readonly inbox: Inbox;
  readonly aliases: Aliases;
  readonly resources: Resources;
  readonly profiles: Profiles;
  readonly activity: Activity;
  readonly threads: Threads;
  readonly keys: Keys;
  readonly schedules: Schedules;
  readonly webhooks: Webhooks;
  readonly batches: Batches;
  /** There when the store is on PostgreSQL. */
  readonly cluster: Cluster | undefined;
  readonly #presence: Presence;

  constructor(database: Database, presence: Presence, shared?: { cluster: Cluster; appender: Appender }) {
    this.cluster = shared?.cluster;
    this.database = database;
    this.commits = new GroupCommit(shared?.appender ?? plainAppender(database));
    this.journals = new Journals(database);
    this.tasks = new Tasks(database, presence);
    this.inbox = new Inbox(database, this.cluster);
    this.resources = new Resources(database, presence);
    this.profiles = new Profiles(database);
    this.aliases = new Aliases(database);
    this.activity = new Activity(database);
    this.threads = new Threads(database);
    this.keys = new Keys(database);
    this.schedules = new Schedules(database);
    this.webhooks = new Webhooks(database);
    this.batches = new Batches(database);
    this.#presence = presence;
  }

  /** Throws whatever a write would, and changes nothing. */
  async checkWritable(): Promise<void> {
    await this.database.execute('DELETE FROM inbox WHERE 1 = 0');
  }

  async close(): Promise<void> {
    await this.commits.idle();
    await this.cluster?.queue.close();
    await this.database.close();
    await this.#presence.close();
  }
}

/** Opens the embedded store in a data folder. It is safe for several processes at once. */
export async function openStore(folder: string): Promise<Store> {
  return new Store(await openEmbedded(folder), new FileLockPresence(holdersFolder(folder)));
}

/** Opens a store in memory, which no other runtime can see and which is gone once closed. */
export async function openScratchStore(): Promise<Store> {
  const alone: Presence = { holder: () => 'scratch', isAlive: async () => false, close: async () => {} };
  return new Store(await openSqlite(':memory:'), alone);
}
