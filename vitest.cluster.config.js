import { defineConfig } from 'vitest/config';
import base from './vitest.config.js';

export default defineConfig({
  test: {
    ...base.test,
    include: ['test/cluster/**/*.test.{ts,js}'],
    exclude: ['**/node_modules/**', '**/fixtures/**'],
    tags: [{ name: 'long', description: 'It takes a minute or two, so only `npm run test:cluster:long` runs it.' }],
    // The files share one cluster.
    maxWorkers: 1,
    testTimeout: 300_000,
    hookTimeout: 600_000,
  },
});
