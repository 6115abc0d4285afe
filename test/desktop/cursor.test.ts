import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { gate, MARKED, say } from '../support/fixtures.ts';
import { COMPOSER, NEW_CHAT } from '../tabs/desk.ts';
import { test } from './cursor.ts';

test("a prompt goes once to the named tab of Cursor's browser, which is locked meanwhile and keeps its draft", async ({
  world,
  bridge,
  cursor,
  prompt,
}) => {
  const [other, view, slow] = [await bridge.open(NEW_CHAT), await bridge.open(NEW_CHAT), gate()];
  await world.person.evaluate(view, `${COMPOSER}.focus(), document.execCommand('insertText', false, 'My draft')`);
  world.site.script(prompt, { steps: [say('**Half**, '), slow.pause, say('whole.'), MARKED] });
  const env = { CURSOR_BROWSER_BRIDGE_PORT: String(bridge.port), SURF_CURSOR_PORT_FILE: '/no/file' };

  const listed = await cursor.start(['cursor-browser.tab.list', '--json'], env).done;
  expect(listed.json).toEqual([other, view].map(({ viewId }) => ({ viewId, title: 'ChatGPT', url: NEW_CHAT })));
  const { done } = cursor.submit(prompt, ['--view-id', view.viewId], env);
  await expect.poll(() => world.sends(prompt)).toHaveLength(1);
  expect([other.isLocked, view.isLocked]).toEqual([false, true]);
  slow.open();

  expect(await done).toMatchObject({ code: 0 });
  const meta = cursor.meta();
  expect(meta).toMatchObject({
    status: 'completed',
    failure: null,
    backend: 'cursor-browser',
    requested_view_id: view.viewId,
    controlled_view_id: view.viewId,
    stable_polls: 3,
    timeout_s: 900,
    raw_contains_sentinel: true,
    clean_contains_sentinel: false,
  });
  expect(cursor.read('out.md')).toBe('**Half**, whole.\n');
  expect(cursor.read('out.md.raw.md')).toBe(`**Half**, whole.\n\n${meta.sentinel}\n`);
  expect(world.sends(prompt).map(({ text }) => `${text}\n`)).toEqual([cursor.read('out.md.submitted.md')]);
  expect(readFileSync(join(world.paths.receipts, meta.round_id, 'draft.txt'), 'utf8')).toBe('My draft');
  expect(bridge.calls.filter(({ args }) => args.viewId === other.viewId)).toEqual([]);
  await cursor.allUnlocked();
  // Cursor's browser is never the default for other rounds.
  await expect(world.ask('Hello')).rejects.toThrow('browser_missing');
});
