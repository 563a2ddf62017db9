import { join } from 'node:path';
import { Signer } from '../../audit/signer.js';
import { ReachError } from '../../base/error.js';
import { configPath, foldersOf } from '../../config/folders.js';
import { parse } from '../../config/parse.js';
import { type Config, configSchema, type Options } from '../../config/schema.js';
import type { Folders } from '../../sandbox/files/view.js';
import type { Moved } from '../../store/postgres/move.js';
import { openStore, type Store } from '../../store/store.js';

/** The key that signs a config's audit. */
export function signerOf(config: Config, folders: Folders): Signer {
  return new Signer(configPath(config, config.audit.key ?? join(folders.data, 'audit.key')));
}

/** Opens the store that a config names: PostgreSQL if it has a `database`, and otherwise the embedded one. */
export async function storeOf(config: Config, folders: Folders): Promise<Store> {
  if (config.database === undefined) return openStore(folders.data);
  const { openCluster } = await import('../../store/postgres/cluster.js');
  return openCluster({
    url: config.database,
    folders,
    auditKey: signerOf(config, folders),
    bounds: config.limits,
    works: config.worker && config.origin !== 'cli',
  });
}

/** Moves the embedded store of a config into the empty database that it names. */
export async function migrate(options: Options): Promise<Moved> {
  const config = parse(configSchema, options, 'the options', 'invalid_config');
  if (config.database === undefined) {
    const hint = 'Set `database` to the URL of an empty PostgreSQL database.';
    throw new ReachError({ code: 'invalid_config', message: 'The config names no database to move to.', hint });
  }
  const folders = foldersOf(config);
  const { moveToPostgres } = await import('../../store/postgres/move.js');
  return moveToPostgres(config.database, { folders, auditKey: signerOf(config, folders) });
}
