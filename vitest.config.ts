import { defineConfig } from 'vitest/config';

/** Slow, and apart from the round itself. Without them CI keeps near its 15 minutes. */
const onlyInFullRun = [
  'test/artifacts/modes.test.ts',
  'test/browser/{hazards,targets}.test.ts',
  'test/cli/{managed-browser,simulated}.test.ts',
  'test/compat/{consults,sites,webgpt}.test.ts',
  'test/dashboard/{overview,rounds,tab}.test.ts',
  'test/extension/{doctor,setup,typing}.test.ts',
  'test/fleet/{machines,redis}.test.ts',
  'test/http/{address,notify}.test.ts',
  'test/inspect/reach.test.ts',
  'test/project/setup.test.ts',
  'test/redesign/repair.test.ts',
  'test/workflows/manual.test.ts',
];

const project = (name: string, include: string[], env = {}) => ({
  // Node 20 has no `using`.
  oxc: { target: 'node20' },
  test: {
    name,
    include,
    exclude: process.env.SURF_TEST_FULL ? [] : onlyInFullRun,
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
