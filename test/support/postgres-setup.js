import { findPostgres, startPostgres } from './postgres.js';

/** Starts the one server on which the tests of the `postgres` project keep their stores. */
export default async function setup({ provide }) {
  const program = findPostgres();
  if (!program) throw new Error('These tests need PostgreSQL with pgvector, which .ci/run should have installed.');
  const server = await startPostgres(program);
  provide('postgres', server.urlOf());
  return server.stop;
}
