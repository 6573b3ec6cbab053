import { defineConfig } from 'vitest/config';
import base from './vitest.config.js';

export default defineConfig({
  test: {
    ...base.test,
    include: ['test/cluster/**/*.test.{ts,js}'],
    exclude: ['**/node_modules/**', '**/fixtures/**'],
    // The files share one cluster.
    maxWorkers: 1,
    testTimeout: 300_000,
    hookTimeout: 600_000,
  },
});
