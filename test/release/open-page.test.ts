import { join } from 'node:path';
import { expect } from 'vitest';
import { CHAT_GLOBAL } from '../../src/browser/injected/chat/types.ts';
import { DIST } from '../support/cli.ts';
import { show, siteWith, test } from '../support/pages.ts';

const CHAT = '<textarea></textarea><button onclick="sends++">Send</button><script>sends = 0</script>';
const site = siteWith({ composer: 'textarea', send: 'button' });

test("a page that outlives an upgrade gets the new script, which takes over the old one's latch", async ({ page }) => {
  const { script, look } = await show(page, site, CHAT);
  const inject = () => page.addScriptTag({ path: join(DIST, 'chat-script.js') });
  const sendsAfterClick = () => page.click('button').then(() => page.evaluate('sends'));
  await script('type("Hello")');
  expect(await script('arm("old", 60000)')).toBe('armed');
  await inject();
  expect((await look()).latch).toMatchObject({ id: 'old', status: 'armed' });

  await page.evaluate(`delete ${CHAT_GLOBAL}.builtAt; delete ${CHAT_GLOBAL}.draft`);
  await inject();
  await script(`brief(${JSON.stringify({ page: site.page, nonce: 'n' })})`);

  expect(await script('draft()')).toBe('Hello');
  expect((await look()).latch).toMatchObject({ id: 'old', status: 'revoked' });
  await script('clearComposer("Hello")');
  await script('type("Again")');
  expect(await script('arm("new", 60000)')).toBe('armed');
  expect(await sendsAfterClick()).toBe(1);
});
