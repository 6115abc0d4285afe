import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { BUTTON_PAGE, CANVAS_PAGE, seesRed, SHOP_PAGE, SHOP_SECRETS, test } from './model-fixtures.ts';

test('read --find gives the lines that words or a model pick, and sends no value or secret', async ({
  open,
  models,
}) => {
  const tab = await open(SHOP_PAGE);
  const { ref } = await tab.call('element.ref', { selector: '#cancel' });

  const keyless = await tab.surf('read --find "the cancel button"', { env: models.env() });
  expect(keyless.stdout).toContain(`button "Cancel order" [${ref}]\n… 1 picked by keyless`);
  expect(models.calls).toEqual([]);

  models.answer({ text: `e9999, ${ref}` });
  const { json } = await tab.surf('read --find "give up" --reveal --json', { env: models.env('local') });
  expect(json).toMatchObject({ text: `button "Cancel order" [${ref}]`, found: { model: 'local', partial: false } });
  expect(models.calls[0]!.raw).not.toMatch(SHOP_SECRETS);
});

test('page.ask and console --ask answer through the chosen model, with secrets redacted', async ({ open, models }) => {
  const tab = await open(SHOP_PAGE);
  const env = models.env('local');
  models.answer({ text: '7 euros.' }, { text: 'The cart failed.' });

  expect((await tab.surf('page.ask "What does it cost?"', { env })).stdout).toBe('7 euros.\n');
  await tab.evaluate(`console.error('cart failed, token=9f8e7d6c5b4a3928')`);
  await expect.poll(async () => (await tab.call('console', { level: 'warn' })).messages).toHaveLength(1);
  expect((await tab.surf('console --ask', { env })).stdout).toBe('The cart failed.\n');

  const [page, log] = models.calls.map(({ state }) => state);
  expect(page).toMatch(/What does it cost\?.*costs 7 euros/s);
  expect(log).toMatch(/real faults.*\[error] cart failed/s);
  expect(page + log).not.toMatch(/9f8e|hunter2/);
});

test('vision-click clicks a small thing on a canvas', async ({ open, models }) => {
  const tab = await open(CANVAS_PAGE);
  models.answer(seesRed);

  const { json } = await tab.surf('vision-click "the red pin" --json', { env: models.env('clef') });

  expect(json).toMatchObject({ ref: null, model: 'clef' });
  const [[type, id, x, y], ...others] = await tab.record();
  expect([type, id, others]).toEqual(['click', 'map', []]);
  expect(Math.max(Math.abs(x - 523), Math.abs(y - 287))).toBeLessThan(7);
});

test('vision-click clicks by the ref of an observe-bundle', async ({ open, models, world }) => {
  const tab = await open(BUTTON_PAGE);
  const bundle = await tab.surf('observe-bundle --screenshot --boxes --json');
  const { ref } = await tab.call('element.ref', { selector: '#send' });
  expect(bundle.json).toMatchObject({
    schemaVersion: 'observation-bundle-v1',
    basis: { url: tab.url, targetId: tab.targetId },
    textSummary: expect.stringContaining('Two lamps.'),
    screenshot: expect.stringMatching(/\.png$/),
    stats: { refCount: 3, boxCount: 3, hasScreenshot: true },
  });
  expect(bundle.json.refs[2]).toEqual({
    ref,
    role: 'button',
    name: 'Submit',
    depth: 0,
    box: { x: 300, y: 200, width: 90, height: 32 },
  });
  writeFileSync(join(world.folder, 'bundle.json'), bundle.stdout);
  models.answer(seesRed);

  const line = 'vision-click "Submit button" --bundle bundle.json --verify-before-click --json';
  expect((await tab.surf(line, { env: models.env('local') })).json).toMatchObject({ ref });
  expect(await tab.record()).toEqual(['send']);
});
