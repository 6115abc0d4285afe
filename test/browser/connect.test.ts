import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { openTab, test } from './support.ts';
import { isFullRun } from '../support/fixtures.ts';

test.runIf(isFullRun)('a connection to a tab puts nothing in the temporary folder', async ({ ownWorld, web }) => {
  const TMPDIR = mkdtempSync(join(tmpdir(), 'surf-tmp-'));
  onTestFinished(() => rmSync(TMPDIR, { recursive: true, force: true }));
  const tab = await openTab(await ownWorld({ env: { TMPDIR } }), web.page('Here'));
  expect(await tab.call('page.text')).toMatchObject({ text: 'Here' });
  expect(readdirSync(TMPDIR).filter((name) => name.includes('artifacts'))).toEqual([]);
});
