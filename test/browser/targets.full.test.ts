import { expect } from 'vitest';
import { canShowWindows, startDesktop } from '../support/desktop.ts';
import { gate, isFullRun, MARKED, say } from '../support/fixtures.ts';
import { usualLink, type World } from '../support/world.ts';
import { openTab, test, type Tab } from './support.ts';

const BUTTON = '<button onclick="log(1)">Go</button>';
const CLICK = { target: 'button' };

/** A script that has begun, and ends when the page's `finish` is called. */
async function holdUp(tab: Tab) {
  const done = tab.call('js', {
    code: `log('held'); await new Promise((end) => (window.finish = end))`,
    timeout: 120_000,
  });
  done.catch(() => {});
  await expect.poll(tab.record).toContain('held');
  return { done };
}

async function queueOn(world: World, tab: Tab): Promise<string[]> {
  return (await world.call('tab.name', { name: 'watched', tab_id: tab.id })).queue;
}

test("a session keeps its tab through a restart, and never falls back on the person's (F15)", async ({
  world,
  web,
}) => {
  const [own, theirs] = [web.page(BUTTON), web.page(BUTTON)];
  const surf = (line: string) => world.surf(line.split(' '), { env: { SURF_SESSION: 'research' } });
  const recordAt = async (url: string) =>
    world.person.evaluate(
      (await world.person.tabs()).find((tab) => tab.url === url)!,
      'record',
    );
  expect(await surf('click button')).toMatchObject({ code: 1, stderr: expect.stringContaining('[unknown_session]') });
  const first = await Promise.all([1, 2].map(() => surf('session.ensure research about:blank --json')));
  expect(first[0]!.json.tab_id).toBe(first[1]!.json.tab_id);
  await world.surf(['--session', 'research', 'navigate', own]);
  const front = { targetId: await world.person.open(theirs) };

  await world.surf(['down']);
  expect(await surf('click button')).toMatchObject({ code: 0 });
  expect(await recordAt(own)).toEqual([1]);
  expect((await surf('session.list --refresh')).stdout).toContain(`\tlive\t${own}`);

  await world.person.close((await world.person.tabs()).find(({ url }) => url === own)!);
  await expect.poll(() => world.call('session.info', { name: 'research' })).toMatchObject({ status: 'tab_gone' });
  for (const line of ['click button', `go ${own}`])
    expect((await surf(line)).stderr).toMatch(/^\[tab_gone].*\nRecovery: surf session.reopen research/);
  await surf('session.reopen research');
  await surf('click button');
  expect([await recordAt(own), await recordAt(theirs)]).toEqual([[1], []]);

  await surf('session.close');
  await world.person.close(front);
  await expect.poll(() => world.person.busyTabs()).toEqual([]);
});

test('a tab is found by id, name or match, and a doubt stops the command', async ({ open, world }) => {
  const [one, two] = [await open(`<title>Shop one</title>${BUTTON}`), await open(`<title>Shop two</title>${BUTTON}`)];
  const surf = (line: string) => world.surf(line.split(' '));
  expect((await surf('click button --tab shop')).stderr).toMatch(new RegExp(`^\\[ambiguous_tab].*id:${one.id}`));
  expect(await one.surf(`go ${two.url} --expect-url ${two.url}`)).toMatchObject({ code: 10 });
  await expect(one.call('click', { ...CLICK, tab: 'two' })).rejects.toThrow('only one of');
  await world.call('click', { ...CLICK, tab: 'SHOP TWO' });
  await world.call('click', { ...CLICK, tab: `id:${two.id}` });

  await surf('tab.name myapp');
  expect((await surf('tab.named')).stdout).toContain(`myapp\t${two.id}\t`);
  await surf(`tab.switch ${one.id}`);
  await surf('click button');
  expect(await world.call('focus.state')).toMatchObject({ activeTabId: one.id });
  await surf('tab.switch myapp');
  await surf('click button');
  expect([await one.record(), await two.record()]).toEqual([[1], [1, 1, 1]]);
  await surf('tab.reload');
  expect(await two.record()).toEqual([]);
  await surf('tab.unname myapp');
  await expect(world.call('tab.current', { tab: 'myapp' })).rejects.toThrow('[tab_gone]');

  expect(await surf('close shop')).toMatchObject({ code: 1 });
  expect((await surf('close shop --all --json')).json.closed).toHaveLength(2);
  await expect(world.call('click', CLICK)).rejects.toThrow(`The current tab, ${two.id}, has been closed`);
  await expect(one.call('click', CLICK)).rejects.toThrow('[tab_gone]');
  const { tab_id } = await world.call('go', { url: one.url });
  expect(await world.call('tab.close')).toMatchObject({ id: tab_id, url: one.url, active: false });
});

test("one tab's changes run in order, while reads and other tabs go on", async ({ open, world }) => {
  const [tab, other] = [await open(BUTTON), await open(BUTTON)];
  const { done } = await holdUp(tab);
  const queued = [done];
  for (const mark of ['a', 'b', 'c']) {
    queued.push(tab.call('js', { code: `log('${mark}')` }));
    await expect.poll(() => queueOn(world, tab)).toHaveLength(queued.length);
  }
  const abandoned = world.start(['click', 'button', '--tab-id', String(tab.id)]);
  await expect.poll(() => queueOn(world, tab)).toContain('click');
  abandoned.child.kill('SIGKILL');
  await abandoned.done;

  expect((await tab.surf('click button --no-wait')).stderr).toContain(`[tab_busy] Tab ${tab.id} is running js`);
  await Promise.all([tab.call('wait.text', { text: 'Go' }), other.call('click', CLICK)]);
  expect([await tab.record(), await other.record()]).toEqual([['held'], [1]]);
  await tab.evaluate('finish()');
  await Promise.all([...queued, tab.call('js', { code: '0' })]);
  expect(await tab.record()).toEqual(['held', 'a', 'b', 'c']);
});

test.for(isFullRun ? (['worker', 'daemon'] as const) : (['worker'] as const))(
  'a command that the death of the %s interrupts is unknown and not repeated, and refs last',
  async (role, { open, world }) => {
    const tab = await open(BUTTON);
    const { ref } = await tab.call('element.ref', CLICK);
    const { done } = await holdUp(tab);
    const waiting = tab.call('wait.text', { text: 'Later', timeout: 120_000 });
    world.signal(role, 'SIGKILL');

    await expect(done).rejects.toThrow('[outcome_unknown]');
    await tab.call('click', { ref });
    await tab.evaluate(`document.body.append('Later')`);
    await waiting;
    expect(await tab.record()).toEqual(['held', 1]);
    await tab.call('tab.reload');
    expect(await tab.call('element.ref', CLICK)).not.toEqual({ ref });
  },
);

test('a hung page holds up only its own tab, gets no late click, and can be left', async ({ open, web }) => {
  const [held, asked] = [gate(), gate()];
  const path = web.route('/hang', (_, response) => {
    asked.open();
    void held.opened.then(() => response.writeHead(200, { 'access-control-allow-origin': '*' }).end());
  });
  const [hung, other] = [await open(web.elsewhere(web.page(BUTTON))), await open(BUTTON)];
  await hung.call('js', {
    code: `setTimeout(() => { const r = new XMLHttpRequest(); r.open('GET', '${path}', false); r.send() }, 200)`,
  });
  await asked.opened;

  await Promise.all([
    expect(hung.call('click', { ...CLICK, timeout: 100 })).rejects.toThrow('[page_unresponsive]'),
    other.call('click', CLICK),
  ]);
  held.open();
  await hung.call('wait.dom');
  expect([await hung.record(), await other.record()]).toEqual([[], [1]]);

  await hung.call('js', { code: 'setTimeout(() => { for (;;); }, 200)' });
  await expect(hung.call('wait.text', { text: 'Never', timeout: 1000 })).rejects.toThrow('[page_');
  expect(await hung.call('go', { url: hung.url })).toMatchObject({ verdict: 'succeeded' });
  await hung.call('click', CLICK);
  expect(await hung.record()).toEqual([1]);
  await hung.call('tab.close');
  await expect(hung.call('click', CLICK)).rejects.toThrow('[tab_gone]');
});

test.runIf(isFullRun)(
  'a dialog from before the attach cannot be answered, but its page can be left',
  async ({ open, world }) => {
    const tab = await open(BUTTON);
    await tab.call('js', { code: `alert('Stuck')` });
    const dead = world.signal('worker', 'SIGKILL')!;
    await expect.poll(() => world.processOf('worker')?.pid ?? dead.pid).not.toBe(dead.pid);
    await tab.call('go', { url: tab.url });
    await tab.call('click', CLICK);
    expect(await tab.record()).toEqual([1]);
  },
);

test("a round's tab refuses changes and names the round, but may be read", async ({ open, world, prompt }) => {
  const [tab, slow] = [await open('https://chatgpt.com/'), gate()];
  await tab.call('wait.load');
  // The round would never be sent if either of these outlasted the hand-over.
  await tab.call('network.block', { pattern: '*' });
  await tab.call('emulate.network', { preset: 'offline' });
  world.site.script(prompt, { steps: [say('Half, '), slow.pause, say('whole.'), MARKED] });
  // Nor would it if this went on. Chrome lets no extension stop a script, so there it only waits.
  const forever = world.link === 'cdp' ? 'for (;;);' : 'await new Promise(() => {});';
  const code = `document.title = 'Spinning'; await new Promise((go) => setTimeout(go)); ${forever}`;
  const spinning = tab.call('js', { code, timeout: 120_000 }).catch((error: Error) => error.message);
  await expect.poll(() => world.call('tab.list')).toContainEqual(expect.objectContaining({ title: 'Spinning' }));
  const id = await world.ask(prompt, { tab_id: tab.id });
  expect(await spinning).toContain('[tab_busy] A round took');
  await tab.call('wait.text', { text: 'Half,', timeout: 60_000 });

  for (const [command, input] of [
    ['go', { url: 'about:blank' }],
    ['key', { key: 'Enter' }],
    ['tab.close', {}],
    ['screenshot', { full_page: true }],
    ['screenshot', { selector: 'main' }],
  ] as const)
    await expect(tab.call(command, input)).rejects.toThrow(`[tab_busy] Round ${id}`);
  expect(await tab.call('screenshot', { save: false })).toMatchObject({ format: 'png' });
  slow.open();
  expect(await world.settled(id)).toMatchObject({ response: 'Half, whole.' });
  expect(world.sends(prompt)).toHaveLength(1);
  await expect.poll(() => tab.call('key', { key: 'Tab' })).toMatchObject({ did: 'Pressed Tab.' });
});

const [AGENTS, ACTIONS] = isFullRun && usualLink === 'cdp' ? [10, 200] : [5, 8];

test(
  `${AGENTS} agents on a tab each do ${ACTIONS} actions, none misplaced or out of order`,
  { timeout: 600_000 },
  async ({ world, web }) => {
    const url = web.page(
      `<input id="field" oninput="log(value)"><button onclick="log('click'); out.append('.')">Go</button><p id="out">`,
    );
    async function agent(session: string) {
      await world.call('session.ensure', { name: session, url: `${url}?${session}` });
      const [meant, call] = [[] as string[], (name: string, input: object) => world.call(name, { session, ...input })];
      for (let step = 0; step < ACTIONS; step++) {
        const [mark, letter] = [`${session} ${step}`, session.at(-1)!];
        const [name, input, logged] = (
          [
            ['fill', { target: '#field', value: mark }, mark],
            ['type', { text: letter }, `${session} ${step - 1}${letter}`],
            ['click', CLICK, 'click'],
            ['js', { code: `log('js ${mark}')` }, `js ${mark}`],
          ] as const
        )[step % 4]!;
        await call(name, input);
        meant.push(logged);
      }
      const tab = (await world.person.tabs()).find((one) => one.url === `${url}?${session}`)!;
      expect(await world.person.evaluate(tab, 'record')).toEqual(meant);
      await world.call('session.close', { name: session });
    }
    await Promise.all(Array.from({ length: AGENTS }, (_, index) => agent(`agent${index}`)));
  },
);

async function useWindows(world: World, url: string) {
  const surf = async (line: string) => {
    const result = await world.surf([...line.split(' '), '--json']);
    expect([line, result.code, result.stderr]).toEqual([line, 0, expect.any(String)]);
    return result.json;
  };
  const { id, tab_id } = await surf(`window.new --url ${url} --unfocused`);
  await surf(`click button --window-id ${id}`);
  expect(await surf(`js record --tab-id ${tab_id}`)).toMatchObject({ value: [1] });
  await surf(`window.resize --id ${id} --state maximized`);
  await surf(`window.resize --id ${id} --width 700 --height 500`);
  await expect.poll(() => world.call('js', { code: 'outerWidth', tab_id })).toMatchObject({ value: 700 });
  await surf(`window.focus ${id}`);
  expect((await surf('window.list --tabs')).windows).toContainEqual(
    expect.objectContaining({ id, tabs: [expect.objectContaining({ url })] }),
  );
  return { id, surf };
}

test.runIf(isFullRun)('windows are opened, resized, listed and closed', async ({ world, web }) => {
  const { id, surf } = await useWindows(world, web.page(BUTTON));
  await world.call('js', { code: `document.cookie = 'known=1'` });
  await surf(`window.close ${id}`);
  expect(await world.person.busyTabs()).toEqual([]);
  if (usualLink === 'extension') return;
  const hidden = await surf(`window.new --incognito --url ${web.page('Unknown')}`);
  expect(await surf('js document.cookie')).toMatchObject({ value: '', tab_id: hidden.tab_id });
  await expect(world.call('tab.group')).rejects.toThrow('[extension_required]');
  await surf(`window.close ${hidden.id}`);
});

test.runIf(isFullRun)("agbrowse's and chrome-bridge's words for tabs", async ({ world, web }) => {
  const surf = (line: string) => world.surf(line.split(' '));
  const url = web.page('<title>Opened</title>');
  const { id } = (await surf(`open ${url} --json`)).json;
  expect((await surf('evaluate document.title')).stdout).toBe('Opened\n');
  await surf(`new-tab ${web.page('Other')}`);
  const tabs = (await surf('tabs --json')).json as { id: number; targetId: string }[];
  await surf(`tab-switch ${tabs.findIndex((tab) => tab.id === id) + 1}`);
  expect(await world.call('tab.current')).toMatchObject({ url });
  const [other] = (await surf('tabs page- --json')).json.filter((tab: { id: number }) => tab.id !== id);
  await surf(`tab-switch ${other.targetId}`);
  await surf('activate opened');
  expect([(await world.call('tab.current')).tab_id, (await world.call('focus.state')).activeTabId]).toEqual([
    other.id,
    id,
  ]);
  for (const line of [`tab-close ${other.targetId}`, 'tab-cleanup', 'close opened'])
    expect(await surf(line)).toMatchObject({ code: 0 });
  expect(await world.person.busyTabs()).toEqual([]);
});

test.skipIf(usualLink === 'extension')(
  'through the extension, tabs are driven, grouped and moved',
  async ({ ownWorld, web }) => {
    const world = await ownWorld({ link: 'extension' });
    const inner = web.elsewhere(web.page(`<button onclick="top.postMessage(confirm('Sure?'), '*')">Go</button>`));
    const tab = await openTab(
      world,
      web.page(`<script>onmessage = ({ data }) => log(data)</script><iframe src="${inner}"></iframe>`),
    );
    await tab.call('frame.switch', { index: 0 });
    expect(await tab.call('click', CLICK)).toMatchObject({ dialog: { message: 'Sure?' } });
    await tab.call('dialog.accept');
    await expect.poll(tab.record).toEqual([true]);

    await tab.surf('tab.group --name research --color blue');
    expect((await world.surf(['tab.groups'])).stdout).toContain(`\tresearch\tblue\t${tab.id}\n`);
    await tab.surf('tab.ungroup');
    expect(await world.call('tab.groups')).toEqual({ groups: [] });
    const { id, surf } = await useWindows(world, web.page(BUTTON));
    await surf(`tab.move ${tab.id} --to-window ${id}`);
    expect(await world.call('tab.list')).toContainEqual(expect.objectContaining({ id: tab.id, windowId: id }));
  },
);

test.runIf(isFullRun && canShowWindows)(
  "no action raises a window, even in that window's front tab",
  async ({ ownWorld, web }) => {
    const { display, xdotool } = await startDesktop();
    const world = await ownWorld({ xDisplay: display });
    await expect.poll(() => xdotool('getactivewindow')).toMatch(/\d/);
    const theirs = await xdotool('getactivewindow');
    const page = `<div id="plain" onpointerdown="top.postMessage('down', '*')" onclick="top.postMessage(event.isTrusted, '*')"><b>Plain</b></div>`;
    const url =
      web.page(`<script>onmessage = ({ data }) => log(data)</script>${page}<input id="field"><input id="box" type="checkbox">
    <iframe src="${web.elsewhere(web.page(page))}"></iframe>`);
    const behind = await openTab(world, url);
    const { tab_id } = await world.call('window.new', { url });
    await world.call('wait.load', { tab_id });
    await xdotool('windowactivate', '--sync', theirs);

    for (const id of [tab_id, behind.id]) {
      const call = (name: string, input: object) => world.call(name, { tab_id: id, ...input });
      await call('click', { target: '#plain' });
      await call('type', { target: '#field', text: 'x' });
      await call('fill', { target: '#box', value: true });
      await call('frame.switch', { index: 0 });
      await call('click', { target: '#plain' });
      await call('frame.main', {});
      const code = `[record, field.value, box.checked, document.querySelector('[accesskey]')]`;
      await expect
        .poll(() => call('js', { code }))
        .toMatchObject({ value: [['down', true, 'down', true], 'x', true, null] });
      expect(await xdotool('getactivewindow')).toBe(theirs);
    }
    await world.call('click', { tab_id, target: '#plain', trusted: true });
    await expect.poll(() => xdotool('getactivewindow')).not.toBe(theirs);
  },
);
