import { expect, test } from 'vitest';
import { mayBeProfileOf } from '../../src/home/browsers.ts';

test.for([
  ['brave', ['brave']],
  ['chrome', ['chrome']],
  ['chrome-beta', ['chrome']],
  ['chromium', ['chromium']],
  ['vivaldi', ['chrome', 'chromium']],
] as const)('setup --browser %s waits for a profile of %j', ([browser, brands]) => {
  const all = ['brave', 'chrome', 'chromium', 'edge'];
  expect(all.filter((brand) => mayBeProfileOf(browser, `${brand}-3fa9c1`))).toEqual(brands);
});
