import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.{ts,js}'],
    exclude: ['test/cluster/**', 'test/programs/**', '**/node_modules/**'],
    // `brazier` is the built package, loaded by Node itself, as a user's tests load it.
    server: { deps: { external: [/\/dist\//] } },
    env: { AWS_EC2_METADATA_DISABLED: 'true', KUBECONFIG: '/dev/null' },
    maxWorkers: 2,
    expect: { poll: { timeout: 30_000 } },
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
