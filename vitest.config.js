import { defineConfig } from 'vitest/config';
import { findPostgres } from './test/support/postgres.js';

const ALL = ['test/**/*.test.ts'];
const CLUSTER = 'test/cluster/*.test.ts';
/** These run on both databases. With REACH_TEST_POSTGRES=all, every test that opens a runtime does. */
const ON_BOTH = [
  'test/store/store.test.ts',
  'test/store/reports.test.ts',
  'test/store/pushes.test.ts',
  'test/store/webhook-secrets.test.ts',
  'test/task/threads.test.ts',
  'test/memory/search.test.ts',
  'test/server/schedules.test.ts',
  'test/server/webhooks.test.ts',
];

const embedded = { name: 'embedded', include: ALL, exclude: [CLUSTER] };
const postgres = {
  name: 'postgres',
  include: process.env.REACH_TEST_POSTGRES === 'all' ? ALL : [...ON_BOTH, CLUSTER],
  globalSetup: 'test/support/postgres-setup.js',
};
const hasPostgres = process.env.REACH_TEST_ALL || findPostgres();
if (!hasPostgres)
  process.stderr.write('SKIPPED the tests on PostgreSQL: they need the program postgres, with pgvector\n');

export default defineConfig({
  test: {
    projects: (hasPostgres ? [embedded, postgres] : [embedded]).map((test) => ({ extends: true, test })),
    // Tests run the built package in plain Node, as users do, with its workers and child processes.
    server: { deps: { external: [/\/dist\//] } },
    // Only the tests that ask for the local embedding model load it.
    env: { REACH_EMBEDDER: 'none' },
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 10 } },
  },
});
