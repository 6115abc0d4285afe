import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium, type Page } from 'playwright-core';
import { test as base, describe, expect } from 'vitest';
import type { Simulator } from '../../src/simulator/index.ts';
import { defaultConditions } from '../../src/simulator/conditions.ts';
import { skins } from '../../src/simulator/sites/index.ts';
import { startBrowser } from '../support/browser.ts';
import { gate, say } from '../support/fixtures.ts';
import { simulator } from '../support/world.ts';

/** The simulator's own pages, with no engine: each must draw what its server put on the wire. */
const test = base.extend<{ stage: { site: Simulator; page: Page } }>({
  stage: [
    async ({}, use) => {
      const profile = mkdtempSync(join(tmpdir(), 'surf-test-'));
      const site = await simulator().startSimulator();
      const browser = await startBrowser(profile, site.browserFlags);
      const connection = await chromium.connectOverCDP(browser.url);
      await use({ site, page: await connection.contexts()[0]!.newPage() });
      await connection.close();
      await browser.stop();
      await site.close();
      rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
    },
    { scope: 'file' },
  ],
});

const TRANSPORTS = { gemini: 3, claude: 2, grok: 2, perplexity: 2, deepseek: 2 } as Record<string, number>;

const wires = skins
  .filter((skin) => skin.wires.length > 0)
  .flatMap((skin) =>
    (['newest', 'older', 'oldest'] as const)
      .slice(0, TRANSPORTS[skin.name] ?? 1)
      .map((transport) => ({ skin, name: skin.name, transport })),
  );

const FIRST_HALF = 'Tides é🙂 follow the moon. [Almanac](https://almanac.example/tides) They turn twice';
const SECOND_HALF = ` a day. [Atlas](https://atlas.example/sea) ${'So it goes on. '.repeat(14)}The end.`;
const DRAWN =
  /Tides é🙂 follow the moon\. .*Almanac.* They turn twice a day\. .*Atlas.* (So it goes on\. ){14}The end\./s;

describe.for(wires)('$name, $transport', ({ skin, name, transport }) => {
  const slot = (page: Page, part: string) => page.locator(`[data-sim="${part}"]`);
  // Kimi names a source in an attribute.
  const thread = async (page: Page) =>
    (await slot(page, 'thread').innerHTML()).replaceAll(
      /<[^>]*data-site-name="(\w+)"[^>]*>|<h2 class="sr-only">[^]*?<\/h2>|<[^>]*>/g,
      '$1',
    );
  const isOver = (page: Page) => slot(page, 'stop').waitFor({ state: 'detached' });
  async function send(page: Page, text: string): Promise<void> {
    await slot(page, 'editor').locator('textarea, [contenteditable="true"]').first().fill(text);
    await slot(page, 'send').click();
  }
  async function open(site: Simulator, page: Page, drifts = false): Promise<string> {
    site.set({ ...defaultConditions, transport, drifts });
    await page.goto(`https://${skin.hosts[0]}${skin.newChatPath}`);
    return `Ask ${crypto.randomUUID()}`;
  }

  test.for([false, true])(
    'draws a reply, its stored copy and a follow-up (drifts: %s)',
    async (drifts, { stage: { site, page } }) => {
      const prompt = await open(site, page, drifts);
      site.script(prompt, {
        steps: [
          { kind: 'think', note: 'Pondering' },
          say('A remark.'),
          { kind: 'rewrite' },
          say(FIRST_HALF + SECOND_HALF),
        ],
      });

      await send(page, prompt);
      await expect.poll(() => thread(page)).toMatch(DRAWN);
      await isOver(page);
      expect(await thread(page)).not.toMatch(/A remark|An excerpt/);
      const { conversationId } = site.ledger.at(-1)!;
      await expect.poll(() => page.url()).toContain(conversationId);
      expect(await (await page.reload())!.text()).not.toContain('Tides');
      await expect.poll(() => thread(page)).toMatch(DRAWN);
      await send(page, 'And then?');

      await expect.poll(() => thread(page)).toContain('You said: And then?');
      const sent = site.ledger.filter((entry) => entry.conversationId === conversationId);
      expect(sent).toMatchObject([prompt, 'And then?'].map((text) => ({ site: name, text, model: skin.usual.model })));
    },
  );

  test('goes on after a cut, and after a load in mid-answer', async ({ stage: { site, page } }) => {
    const prompt = await open(site, page);
    const [cut, load] = [gate(), gate()];
    site.script(prompt, {
      steps: [say(FIRST_HALF.slice(0, -6)), cut.pause, { kind: 'drop' }, say(' twice'), load.pause, say(SECOND_HALF)],
    });

    await send(page, prompt);
    await expect.poll(() => thread(page)).toContain('They turn');
    cut.open();
    await expect.poll(() => thread(page)).toContain('They turn twice');
    expect((await thread(page)).match(/Tides/g)).toHaveLength(1);
    await page.goto(`https://${skin.hosts[0]}${skin.pathOf(site.ledger.at(-1)!.conversationId)}`);
    await slot(page, 'stop').waitFor();
    load.open();

    await expect.poll(() => thread(page)).toMatch(DRAWN);
    await isOver(page);
  });

  test('withdraws a message that meets a limit, and ends on Stop or an error', async ({ stage: { site, page } }) => {
    const prompt = await open(site, page);
    site.script(prompt, {
      rejections: [{ status: 429, detail: 'Later', resetsAt: Date.now() + 60_000 }],
      steps: [say('So far'), gate().pause],
    });
    site.script(`Fail ${prompt}`, { steps: [{ kind: 'error', text: 'It broke.' }] });

    await send(page, prompt);
    await expect.poll(() => slot(page, 'notice').innerHTML()).not.toBe('');
    await expect.poll(() => thread(page)).toBe('');
    await slot(page, 'notice').evaluate((notice) => notice.replaceChildren());
    await send(page, prompt);
    await expect.poll(() => thread(page)).toContain('So far');
    await slot(page, 'stop').click();
    await isOver(page);
    await send(page, `Fail ${prompt}`);
    // Perplexity's page has no known place for an error.
    await expect.poll(() => thread(page)).toContain(name === 'perplexity' ? 'Fail' : 'It broke.');
    await isOver(page);

    expect(site.ledger.filter(({ text }) => text.endsWith(prompt)).map(({ ending }) => ending)).toEqual([
      'interrupted',
      'error',
    ]);
  });

  test.runIf(
    ['claude newest', 'gemini', 'grok', 'aistudio'].some((one) => `${name} ${transport} `.startsWith(`${one} `)),
  )('shows an image', async ({ stage: { site, page } }) => {
    await send(page, `Create an image. ${await open(site, page)}`);

    await expect
      .poll(() => page.locator('[data-sim^="image:"]').evaluate((image: HTMLImageElement) => image.naturalWidth))
      .toBe(1);
  });
});
