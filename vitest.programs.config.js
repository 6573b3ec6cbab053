import { defineConfig } from 'vitest/config';
import { SLOW_TESTS } from './scripts/slow-tests.mjs';
import base from './vitest.config.js';

export default defineConfig({
  test: {
    ...base.test,
    include: ['test/programs/*.test.ts', ...SLOW_TESTS],
    exclude: ['**/node_modules/**'],
    testTimeout: 300_000,
  },
});
