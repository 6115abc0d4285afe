import { defineConfig } from 'vitest/config';

export default defineConfig({
  // Node 20 has no `using`.
  oxc: { target: 'node20' },
  test: {
    include: ['test/**/*.test.ts'],
    // Limits for a test that hangs, not for speed: most files run a browser and an engine of their own.
    testTimeout: 150_000,
    hookTimeout: 60_000,
    maxWorkers: 2,
    expect: { poll: { timeout: 45_000, interval: 50 } },
  },
});
