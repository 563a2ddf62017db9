import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // Tests run the built package in plain Node, as users do, with its workers and child processes.
    server: { deps: { external: [/\/dist\//] } },
    // Only the tests that ask for the local embedding model load it.
    env: { REACH_EMBEDDER: 'none' },
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 10 } },
  },
});
