import { expect, test } from 'vitest';
import { failureOf } from '../../src/base/errors.ts';
import { CdpClient } from '../../src/browser/links/cdp-client.ts';

test('a call whose link is cut has an unknown outcome', async () => {
  const cdp = new CdpClient(() => {}, 60_000);
  const calling = cdp.call('Browser.getVersion').catch(failureOf);
  cdp.end('The link was cut.');
  expect(await calling).toMatchObject({ code: 'outcome_unknown' });
});
