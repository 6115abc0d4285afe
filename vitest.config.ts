import { defineConfig } from 'vitest/config';

const project = (name: string, include: string[], { exclude = [] as string[], env = {} } = {}) => ({
  // Node 20 has no `using`.
  oxc: { target: 'node20' },
  test: {
    name,
    include,
    exclude,
    env,
    // Limits for a test that hangs, not for speed: most files run a browser and an engine of their own.
    testTimeout: 150_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 45_000, interval: 50 } },
  },
});

/** These run a second time, with the extension as the engine's link to the browser. */
const overBothLinks = process.env.SURF_TEST_FULL
  ? [
      'test/rounds/{answer,dispatch,send}.*',
      'test/recovery/{holds,processes,slow-page,storage,tabs,windows}.*',
      'test/consults/files.*',
      'test/tabs/{named,bind,warm}.test.*',
      'test/compat/webgpt.*',
      'test/dashboard/tab.*',
      'test/browser/{actions,clicking,documents,entering,targets,seeing}.*',
      'test/browser/{downloads,requests,tables}.*',
      'test/inspect/{records,page}.*',
      'test/web/user-browser.*',
    ]
  : ['test/rounds/send.*', 'test/consults/files.*', 'test/web/user-browser.*', 'test/browser/downloads.*'];

/** A test's tier is its file's suffix. docs/architecture.md says which command runs which. */
export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      project('unit', ['test/**/*.unit.test.ts']),
      project('main', ['test/**/*.test.ts'], { exclude: ['**/*.{unit,ci,full}.test.ts'] }),
      project('ci', ['test/**/*.ci.test.ts']),
      project('full', ['test/**/*.full.test.ts']),
      project('extension', overBothLinks, { env: { SURF_TEST_LINK: 'extension' } }),
    ],
  },
});
