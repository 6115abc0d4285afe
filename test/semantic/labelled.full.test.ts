import { expect } from 'vitest';
import { startWeb } from '../browser/web.ts';
import { test } from '../support/fixtures.ts';
import { hasArticles } from '../web/articles.ts';
import { labelsOf, scoreQueries } from './labelled.ts';

// The blind set misses the targets, and the benchmark reports it.
test.for(['tuning', 'set-aside'] as const)(
  'with no model, find meets its targets on the %s queries',
  { timeout: 600_000 },
  async (set, { world, skip }) => {
    skip(!hasArticles, 'the saved pages are not beside the project');
    const web = await startWeb();
    using _web = { [Symbol.dispose]: () => web.close() };

    const { queries, answerable, rightAtTop, confidentlyWrong } = await scoreQueries(world, web, labelsOf(set));

    expect(rightAtTop / answerable).toBeGreaterThanOrEqual(0.85);
    expect(confidentlyWrong.length / queries, confidentlyWrong.join('\n')).toBeLessThanOrEqual(0.02);
  },
);
