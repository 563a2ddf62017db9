import type { Append } from '../append.js';
import type { Bounds } from '../shares.js';
import { Store } from '../store.js';
import { agree, type Belongings, mountsOf } from './agreement.js';
import { postgresAppender } from './appender.js';
import { PostgresDatabase } from './database.js';
import { storeError } from './errors.js';
import { PostgresMemories } from './memories.js';
import { Node } from './node.js';
import { Queue } from './queue.js';
import { Rates } from './rates.js';
import { migrate } from './schema.js';

/** What it takes to join a cluster. */
export interface ClusterOptions extends Belongings {
  url: string;
  bounds: Bounds;
  /** Whether this node may take tasks from the queue. */
  works: boolean;
}

/** What a store on PostgreSQL has beyond the embedded one: other nodes, and the means to share work with them. */
export class Cluster {
  readonly database: PostgresDatabase;
  readonly node: Node;
  readonly queue: Queue;
  readonly rates: Rates;
  readonly memories: PostgresMemories;
  readonly works: boolean;

  constructor(options: ClusterOptions) {
    this.database = new PostgresDatabase(options.url);
    this.node = new Node(options.url, this.database, mountsOf(options));
    this.queue = new Queue(options.url, options.works);
    this.rates = new Rates(this.database);
    this.memories = new PostgresMemories(this.database);
    this.works = options.works;
  }

  /** Has everything that waits out an outage give up after a time, so that closing cannot hang. */
  giveUpAfter(ms: number): void {
    setTimeout(() => {
      this.database.patient = false;
    }, ms).unref();
  }

  /** Tells every node of a commit. */
  announce({ lease: { task }, thread, entries }: Append): void {
    const { signals } = this.node;
    signals.send(`events ${task}`);
    for (const { event } of entries) {
      if (event.type.startsWith('task.')) signals.send(`status ${task}`);
      if (event.type === 'task.submitted' || (event.type === 'task.finished' && thread !== undefined))
        signals.send('work');
    }
  }
}

/** Opens the store in a PostgreSQL database, creating it or bringing it up to date, and joins the nodes that use it. */
export async function openCluster(options: ClusterOptions): Promise<Store> {
  const cluster = new Cluster(options);
  const { database, node, queue } = cluster;
  const store = new Store(database, node, { cluster, appender: postgresAppender(database, queue, options.bounds) });
  try {
    await database.connected(migrate);
    await database.transaction((sql) => agree(sql, options));
    await queue.start();
    await node.join();
  } catch (error) {
    await store.close();
    throw storeError(error);
  }
  database.patient = true;
  store.commits.listen((committed) => cluster.announce(committed));
  return store;
}
