import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { CdpClient } from '../../src/browser/links/cdp-client.ts';
import { connectPlaywright } from '../../src/browser/sessions/connect.ts';
import { openTab, test } from './support.ts';
import { isFullRun } from '../support/fixtures.ts';
import type { CdpMessage } from '../../src/browser/cdp-types.ts';

const HOUR_MS = 3_600_000;

test.runIf(isFullRun)('a connection to a tab puts nothing in the temporary folder', async ({ ownWorld, web }) => {
  const TMPDIR = mkdtempSync(join(tmpdir(), 'surf-tmp-'));
  onTestFinished(() => rmSync(TMPDIR, { recursive: true, force: true }));
  const tab = await openTab(await ownWorld({ env: { TMPDIR } }), web.page('Here'));
  expect(await tab.call('page.text')).toMatchObject({ text: 'Here' });
  expect(readdirSync(TMPDIR).filter((name) => name.includes('artifacts'))).toEqual([]);
});

test.runIf(isFullRun)('a connection that ends during its set-up is not waited for', async ({ world }) => {
  const outcomes: string[] = [];
  for (let messages = 1; outcomes.at(-1) !== 'connected'; messages *= 2) {
    const cdp = await world.person.cdp();
    const deliver = (message: CdpMessage) =>
      setImmediate(() => (cut.received < messages ? cut.receive(message) : cut.end('Cut.')));
    const cut = new CdpClient(
      (message) => cdp.relay(message, (reply) => deliver({ ...reply, id: message.id })),
      HOUR_MS,
    );
    cdp.listen(deliver);

    outcomes.push(
      await connectPlaywright(cut, HOUR_MS).then(
        () => 'connected',
        () => cut.ended.reason,
      ),
    );
    world.person.leave();
  }
  expect(new Set(outcomes)).toEqual(new Set(['Cut.', 'connected']));
});
