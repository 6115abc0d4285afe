import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { readPage } from '../providers/whole-look.ts';
import { test } from '../support/fixtures.ts';
import { CAPTURES } from '../support/pages.ts';

/** A saved page has no script. This gives the simulator's script its slots there, and takes the saved exchange out. */
const withSlots = (html: string): string =>
  html
    .replace(/^[^]*?(?=<div\s[^<]*data-chat-input-container)/, '<main><div class="thread" data-sim="thread"></div>')
    .replace(/<div\s+contenteditable="true"[^]*?<\/div>/, '<div data-sim="editor"></div>')
    .replace('</fieldset>', '<div data-sim="primary"></div>$&')
    .concat(
      ...['recent', 'notice', 'controls', 'menu', 'chips'].map((slot) => `<div hidden data-sim="${slot}"></div>`),
    );

test("ask and doctor work on Claude's real composer", async ({ world, prompt, skip }) => {
  skip(!existsSync(CAPTURES), `the saved pages are not in ${CAPTURES}`);
  const appMarkup = withSlots(readPage(CAPTURES, 'claude-composer.html'));
  expect(appMarkup).toMatch(/data-chat-input-container[^]*<svg[^]*data-sim="editor"/);
  world.site.set({ appMarkup }, 'claude');

  const asked = await world.surf(['ask', prompt, '--provider', 'claude', '--json']);
  const doctor = await world.surf(['doctor', '--provider', 'claude', '--json']);

  expect(asked.json).toMatchObject({ state: 'captured', response: `You said: ${prompt}`, fallback: [] });
  expect(world.sends(prompt)).toHaveLength(1);
  expect(doctor.json.checks).toContainEqual(expect.objectContaining({ name: 'composer', ok: true }));
  expect(doctor.code).toBe(0);
});
