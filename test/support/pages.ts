import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium, type Page } from 'playwright-core';
import { test as base } from 'vitest';
import { mintSentinel, nonceOf } from '../../machines/round/sentinel.ts';
import { toMarkdown } from '../../src/browser/markdown.ts';
import { CHAT_GLOBAL, type Layout, type PageSnapshot } from '../../src/browser/injected/chat/types.ts';
import { defineProvider } from '../../src/providers/define.ts';
import type { Provider } from '../../src/providers/provider.ts';
import { startBrowser } from './browser.ts';
import { CAPTURES } from './captures.ts';
import { DIST } from './cli.ts';
import { simulator } from './world.ts';

export { CAPTURES };
export const SENTINEL = mintSentinel(0, '8f41c2ab');

/** A site of which only these selectors are known. */
export const siteWith = (layout: Partial<Layout> = {}) =>
  defineProvider({
    name: '',
    title: '',
    newChatUrl: 'https://chatgpt.com/',
    page: { layouts: [{ name: '', ...layout }] },
  });

/** Shows `html` as the provider's page to a configured chat script. */
export async function show(page: Page, provider: Pick<Provider, 'newChatUrl' | 'page'>, html: string) {
  await page.unrouteAll();
  await page.route('**', (route) =>
    route.request().url() === provider.newChatUrl
      ? route.fulfill({ body: html, contentType: 'text/html; charset=utf-8' })
      : route.abort(),
  );
  await page.goto(provider.newChatUrl);
  await page.addScriptTag({ path: join(DIST, 'chat-script.js') });
  const script = <Result>(call: string) => page.evaluate<Result>(`${CHAT_GLOBAL}.${call}`);
  await script(`brief(${JSON.stringify({ page: provider.page, nonce: nonceOf(SENTINEL) })})`);
  return {
    script,
    look: () => script<PageSnapshot>('look()'),
    draft: () => script<string>('draft()'),
    markdown: async () => toMarkdown(await script<string>('answerHtml()')),
    copyButtonLabel: async () => page.locator(await script<string>('markCopyButton()')).getAttribute('aria-label'),
  };
}

/** A browser with no engine. `saved` gives a saved page's markup, or skips the test. */
export const test = base.extend<{ page: Page; saved: (name: string) => string }>({
  page: [
    async ({}, use) => {
      const profile = mkdtempSync(join(tmpdir(), 'surf-test-'));
      const site = await simulator().startSimulator();
      const browser = await startBrowser(profile, site.browserFlags);
      const connection = await chromium.connectOverCDP(browser.url);
      await use(await connection.contexts()[0]!.newPage());
      await connection.close();
      await browser.stop();
      await site.close();
      rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
    },
    { scope: 'file' },
  ],
  saved: ({ skip }, use) =>
    use((name) => {
      skip(!existsSync(CAPTURES), `the saved pages are not in ${CAPTURES}`);
      return readFileSync(join(CAPTURES, `${name}.html`), 'utf8');
    }),
});
