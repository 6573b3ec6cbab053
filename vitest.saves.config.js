import { defineConfig } from 'vitest/config';
import usual from './vitest.config.js';

export default defineConfig({
  test: {
    ...usual.test,
    include: ['test/saves/{kills.test,rivals.test,processes.long}.ts', 'test/streaming/processes.long.ts'],
    env: { ...usual.test.env, BRAZIER_LONG_TESTS: 'true' },
    testTimeout: 30 * 60_000,
  },
});
