import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { canShowWindows, startDesktop } from '../support/desktop.ts';
import { askChrome } from '../support/extension.ts';
import { test } from '../support/fixtures.ts';

const ROUNDS = 20;

test.runIf(canShowWindows)(
  'a person who types through twenty rounds and a screenshot loses no key, tab or window (F31)',
  { timeout: 400_000 },
  async ({ ownWorld }) => {
    const { display, xdotool } = await startDesktop();
    const world = await ownWorld({ link: 'extension', xDisplay: display, env: { SURF_PAGE_TIMEOUT_SECONDS: '60' } });
    const { person, site } = world;
    const page = '<title>Letter</title><textarea autofocus onblur="blurs++"></textarea><script>blurs = 0</script>';
    const letter = { targetId: await person.open(`data:text/html,${encodeURIComponent(page)}`) };
    const front = () => xdotool('getactivewindow', 'getwindowname', 'getactivewindow');
    await expect.poll(front).toMatch(/^Letter/);
    await expect
      .poll(() => person.evaluate(letter, 'document.hasFocus() && document.activeElement.type'))
      .toBe('textarea');
    await person.evaluate(letter, 'blurs = 0');
    await askChrome(
      person,
      `moves = []; for (const event of [chrome.tabs.onActivated, chrome.windows.onFocusChanged, chrome.windows.onCreated])
        event.addListener((what) => moves.push(what))`,
    );

    const fronts = new Set([await front()]);
    let [typed, isDone] = ['', false];
    const typing = (async () => {
      for (let line = 0; !isDone; line++) {
        const words = `line ${line} of my letter. `;
        await xdotool('type', '--delay', '40', words);
        typed += words;
        fronts.add(await front());
      }
    })();
    const prompts = Array.from({ length: ROUNDS }, (_, number) => `Beside you ${number}.`);
    const rounds = await Promise.all(prompts.map((prompt) => world.ask(prompt).then(world.settled)));
    // A round that fails has its tab's picture taken.
    site.script('Refused', { rejections: [{ status: 400, detail: 'No.' }] });
    const refused = await world.ended(await world.ask('Refused.'));
    isDone = true;
    await typing;

    expect(rounds.map(({ response }) => response)).toEqual(prompts.map((prompt) => `You said: ${prompt}`));
    expect(site.ledger).toHaveLength(ROUNDS);
    await expect.poll(() => person.evaluate(letter, 'document.querySelector("textarea").value')).toBe(typed);
    expect([fronts.size, await askChrome(person, 'moves'), await person.evaluate(letter, 'blurs')]).toEqual([1, [], 0]);

    // Only our tab has anything masked, in grey.
    const picture = readFileSync(join(world.paths.receipts, refused.id, 'screenshot.png')).toString('base64');
    const greyPixels = `fetch('data:image/png;base64,${picture}').then((file) => file.blob()).then(createImageBitmap).then((image) => {
      const canvas = new OffscreenCanvas(image.width, image.height).getContext('2d');
      canvas.drawImage(image, 0, 0);
      return new Uint32Array(canvas.getImageData(0, 0, image.width, image.height).data.buffer).filter((pixel) => pixel === 0xff888888).length;
    })`;
    expect(await person.evaluate(letter, greyPixels)).toBeGreaterThan(500);
  },
);
