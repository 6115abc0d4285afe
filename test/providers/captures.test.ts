import { readdirSync } from 'node:fs';
import { expect } from 'vitest';
import { withSentinel } from '../../machines/round/sentinel.ts';
import { providerNamed } from '../../src/providers/index.ts';
import { CAPTURES, SENTINEL, show, test } from '../support/pages.ts';
import { captures, formOf, FURNITURE, readCapture } from './captures.ts';
import { missingFrom, visibleWords } from './visible-words.ts';

/** A card is kept by its title, and a pill by its first source: `has` checks those. */
const CARDS = 'generated-file, immersive-entry-chip, deep-research-confirmation-widget, [class~="group/tag"]';
/** The sentinel that `readCapture` adds. */
const ADDED = ':is(.markdown, .standard-markdown, .prose, [data-markdown-text-style]) > p:last-child';

test.for(captures)('$file yields its turns and their Markdown', async (capture, { page, saved }) => {
  const turns = await readCapture(page, providerNamed(capture.provider), capture, saved(capture.file));

  const answers = turns.flatMap(({ markdown }) => markdown ?? []);
  expect(turns.map(({ markdown }) => markdown && formOf(markdown))).toEqual(capture.turns);
  for (const { look } of turns) expect(look).toMatchObject({ notice: null, turn: { notice: null } });
  for (const { look } of capture.atRest ? turns : [])
    expect(look).toMatchObject({ ...capture.atRest, hasStop: false, turn: { hasActions: true, generating: false } });
  for (const answer of answers) expect(answer).not.toMatch(FURNITURE);
  for (const [index, answer] of answers.entries()) {
    const words = await visibleWords(page.locator(capture.answered).nth(index), `${CARDS}, ${ADDED}`);
    expect(words).not.toEqual([]);
    expect(missingFrom(answer, words)).toEqual([]);
  }
  for (const pattern of capture.has ?? []) expect(answers).toContainEqual(expect.stringMatching(pattern));
});

test('no saved page is left out', ({ saved }) => {
  saved('kimi-composer');

  const pages = readdirSync(CAPTURES).filter((name) => name.endsWith('.html'));
  const read = ['kimi-composer', ...captures.map(({ file }) => file)];
  expect(new Set(pages)).toEqual(new Set(read.map((file) => `${file}.html`)));
});

test("Claude's side panel is not the answer to the message before it", async ({ page, saved }) => {
  const ours = `<div data-testid="user-message">${withSentinel('', SENTINEL).replaceAll('<', '&lt;')}</div>`;

  const tab = await show(page, providerNamed('claude'), ours + saved('claude-research'));

  expect((await tab.look()).turn).toMatchObject({ answer: null });
});

test("Kimi's composer is empty, names its model, and has a send control only once that is enabled", async ({
  page,
  saved,
}) => {
  // It was indented as it was saved.
  const tab = await show(page, providerNamed('kimi'), saved('kimi-composer').replaceAll(/>\s+</g, '><'));
  const send = page.locator('.send-button-container');
  const arming = () => tab.script('arm("latch", 1000)');

  expect(await tab.look()).toMatchObject({ hasComposer: true, hasStop: false, pickerLabel: 'K2.5 Thinking' });
  expect(await tab.draft()).toBe('');
  await tab.script('type("One\\nTwo")');
  await send.evaluate((control) => control.classList.add('stop'));
  expect([await arming(), (await tab.look()).hasStop]).toEqual(['no_send_button', true]);
  await send.evaluate((control) => control.classList.remove('stop', 'disabled'));
  expect(await arming()).toBe('armed');
});
