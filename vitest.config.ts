import { defineConfig } from 'vitest/config';

const project = (name: string, include: string[], env = {}) => ({
  // Node 20 has no `using`.
  oxc: { target: 'node20' },
  test: {
    name,
    include,
    env,
    // Limits for a test that hangs, not for speed: most files run a browser and an engine of their own.
    testTimeout: 150_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 45_000, interval: 50 } },
  },
});

const overBothLinks = process.env.SURF_TEST_FULL
  ? [
      'test/rounds/{answer,dispatch,send}.test.ts',
      'test/recovery/*.test.ts',
      'test/consults/files.test.ts',
      'test/tabs/{named,bind}.test.ts',
      'test/compat/webgpt.test.ts',
      'test/dashboard/tab.test.ts',
      'test/browser/{actions,targets,seeing}.test.ts',
      'test/inspect/{records,page}.test.ts',
    ]
  : ['test/rounds/send.test.ts', 'test/consults/files.test.ts'];

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      project('all', ['test/**/*.test.ts']),
      project('extension', overBothLinks, { SURF_TEST_LINK: 'extension' }),
    ],
  },
});
