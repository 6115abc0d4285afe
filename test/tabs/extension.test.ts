import { readdirSync } from 'node:fs';
import { expect } from 'vitest';
import { canShowWindows, startDesktop } from '../support/desktop.ts';
import { askChrome, reloadExtension } from '../support/extension.ts';
import { gate, isFullRun, MARKED, say } from '../support/fixtures.ts';
import { deskIn, testAtDesk } from './desk.ts';

const test = testAtDesk({ link: 'extension' });
const SUBMIT = 'surf webgpt.submit --input REQ.md --output RESP.md --no-activate';

test("a submit to Chrome's own tab id outlives a reload of the extension, and leaves the login alone (F24, F48)", async ({
  world,
  desk,
  prompt,
}) => {
  world.site.set({ rotatesLogin: true });
  const [tab, slow] = [await desk.openChat(), gate()];
  const inChrome = () => askChrome(world.person, `chrome.tabs.get(${tab.id})`).catch(() => undefined);
  desk.write('REQ.md', prompt);
  world.site.script(prompt, { steps: [say('Half, '), slow.pause, say('whole.'), MARKED] });
  const { done } = desk.start(`${SUBMIT} --tab-id ${tab.id} --json`);
  await expect.poll(() => desk.json('webgpt_inflight.json')).toMatchObject({ submitted_to_chatgpt: true });
  const { round_id } = desk.json('webgpt_inflight.json');

  await reloadExtension(world.person);
  await expect
    .poll(async () => (await world.timeline(round_id)).map(({ event }) => event))
    .toContain('conversation.reopened');
  slow.open();

  expect((await done).json).toMatchObject({ status: 'completed', controlled_tab_id: tab.id, focus_changed: false });
  expect([desk.read('RESP.md'), world.sends(prompt).length]).toEqual(['Half, whole.\n', 1]);
  await expect.poll(inChrome).toMatchObject({ url: tab.url, active: false, groupId: -1 });
  await desk.go(tab, tab.url);
  expect(world.site.conditions.access).toBe('open');
  await expect.poll(() => readdirSync(desk.folder).map(desk.read).join()).not.toContain('rotating-token');
});

test("a tab that is taken to one of the browser's own pages is left there, and its round ends", async ({
  world,
  desk,
  prompt,
}) => {
  const [tab, ownPage] = [await desk.openChat(), 'chrome://version/'];
  await world.call('account', { action: 'pause' });
  const id = await world.ask(prompt, { tab_id: tab.id });

  await desk.go(tab, ownPage);
  await world.call('account', { action: 'resume' });

  expect(await world.settled(id)).toMatchObject({ sent: 'no', error: { code: 'tab_gone' } });
  expect([await desk.urlOf(tab), world.sends(prompt)]).toEqual([ownPage, []]);
});

test.runIf(isFullRun)(
  'preflight and submit name an extension that no browser has loaded (F47)',
  async ({ ownWorld }) => {
    const world = await ownWorld({ link: 'cdp', managed: true });
    const desk = deskIn(world);
    desk.write('REQ.md', 'Hello');
    await world.surf(['install', '--user-data-dir', 'unused']);

    const outcomes = await Promise.all(
      ['surf webgpt.preflight --tab-id 7 --json', `${SUBMIT} --create-tab --json`].map((line) => desk.run(line)),
    );

    const refused = {
      code: 1,
      json: { error: { code: 'extension_missing', hint: expect.stringContaining('Load unpacked') } },
    };
    expect(outcomes).toMatchObject([refused, refused]);
    expect(desk.json('RESP.md.meta.json').proof_status).toBe('not_submitted');
  },
);

test.runIf(isFullRun && canShowWindows).for(['extension', 'cdp'] as const)(
  'a person types on through a borrowed tab, its picture and a new reviewer window, over %s (F31)',
  async (link, { ownWorld }) => {
    const { display, xdotool } = await startDesktop();
    const world = await ownWorld({ link, xDisplay: display, env: { SURF_PAGE_TIMEOUT_SECONDS: '60' } });
    const desk = deskIn(world);
    const tab = await desk.openChat();
    const letter = {
      targetId: await world.person.open('data:text/html,<title>Letter</title><textarea autofocus></textarea>'),
    };
    const front = () => xdotool('getactivewindow', 'getwindowname', 'getactivewindow');
    await expect
      .poll(() => world.person.evaluate(letter, 'document.hasFocus() && document.activeElement.type'))
      .toBe('textarea');
    await expect.poll(front).toMatch(/^Letter/);
    desk.write('REQ.md', 'Review this.');
    const fronts = new Set<string>();
    let [typed, isDone] = ['', false];
    const typing = (async () => {
      for (; !isDone; typed += 'dear sam ') {
        await xdotool('type', '--delay', '40', 'dear sam ');
        fronts.add(await front());
      }
    })();

    const outcomes = [
      await desk.run(`surf webgpt.tab-id-background-sanity --tab-id ${tab.id}`),
      await desk.run(`surf webgpt.no-activate-sanity --tab-id ${tab.id} --output-dir noact`),
      await desk.run(`${SUBMIT} --project headed --create-tab`),
    ];
    isDone = true;
    await typing;

    expect(outcomes.filter(({ code }) => code !== 0)).toEqual([]);
    expect([...fronts]).toHaveLength(1);
    await expect.poll(() => world.person.evaluate(letter, 'document.querySelector("textarea").value')).toBe(typed);
    expect(desk.read('noact/page.txt')).toContain('Long ago.');
    expect(desk.json('RESP.md.meta.json')).toMatchObject({ status: 'completed', focus_changed: false });
    expect(new Set((await desk.list()).map(({ windowId }) => windowId)).size).toBe(2);
  },
);
