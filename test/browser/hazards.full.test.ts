import { once } from 'node:events';
import { connect, createServer, type AddressInfo } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { buildSync } from 'esbuild';
import { expect, vi } from 'vitest';
import { readLines, writeLine } from '../../src/base/json-lines.ts';
import type { Reply } from '../../src/contract/protocol.ts';
import { serveRequest } from '../../src/daemon/sockets.ts';
import { pathsOf } from '../../src/home/paths.ts';
import { loadConfiguration } from '../../src/home/settings.ts';
import { providerNamed } from '../../src/providers/index.ts';
import { keys } from '../../src/store/keys.ts';
import { gate, isFullRun } from '../support/fixtures.ts';
import type { World } from '../support/world.ts';
import { refIn } from './pages.ts';
import { openTab, test, type Tab } from './support.ts';

test('a ref that a frame gives while an action settles in another is not given twice (F42)', async ({ open, web }) => {
  const inner = web.elsewhere(web.page(`<button onclick="top.postMessage('inner', '*')">Inner</button>`));
  const tab = await open(`<script>onmessage = ({ data }) => log(data)</script>
    <button onclick="log('outer')">Outer</button><iframe src="${inner}"></iframe>`);
  const { ref } = await tab.call('element.ref', { selector: 'iframe' });
  const clicking = tab.call('click', { target: 'button', settle: 30_000 });
  await expect.poll(tab.record).toEqual(['outer']);
  const framed = refIn((await tab.call('read', { target: ref })).text, 'Inner');
  await tab.evaluate(`document.body.insertAdjacentHTML('beforeend', '<button onclick="log(2)">Late</button>')`);
  expect((await clicking).changes).toEqual([expect.stringMatching(/^\+ button "Late" e\d+$/)]);
  await tab.call('click', { target: framed });
  await expect.poll(tab.record).toEqual(['outer', 'inner']);
});

test("a recycled row's Delete is another button, but a lone control outlasts its row's text (F42)", async ({
  open,
}) => {
  const row = (name: string) => `<li><b>${name}</b> <button onclick="log('deleted')">Delete</button></li>`;
  const tab = await open(
    `<ul>${row('Ada') + row('Bob')}</ul><ol><li><b>3 new</b> <button onclick="log('opened')">Inbox</button></li></ol>`,
  );
  const { text } = await tab.call('read');
  await tab.evaluate(`for (const name of document.querySelectorAll('b')) name.textContent = 'Other'`);
  await expect(tab.call('click', { target: refIn(text, 'Delete') })).rejects.toThrow('[stale_ref]');
  await tab.call('click', { target: refIn(text, 'Inbox') });
  expect(await tab.record()).toEqual(['opened']);
});

test('text is not typed at a button, and a button in a link is not taken for the link', async ({ open }) => {
  const tab = await open(`<a target="_blank" href="/away" onclick="log('link')">Card
    <button onclick="log('button'); event.preventDefault(); event.stopPropagation()">Dismiss</button></a>`);
  await tab.call('click', { target: 'button' });
  for (const input of [{}, { target: 'button' }])
    await expect(tab.call('type', { text: 'two words', ...input })).rejects.toThrow('takes no text');
  expect(await tab.record()).toEqual(['button']);
});

test('a field that is replaced as it takes the focus passes its text to no other', async ({ open }) => {
  const tab = await open(`<input id="other" oninput="log(value)">
    <input id="pass" onfocus="queueMicrotask(() => { this.replaceWith(this.cloneNode()); other.focus() })">`);
  await expect(tab.call('fill', { target: '#pass', value: 'x' })).rejects.toThrow('[stale_ref]');
  await expect(tab.call('type', { target: '#pass', text: 'x' })).rejects.toThrow('[element_unusable]');
  expect(await tab.record()).toEqual([]);
});

test('a fill that fails midway quotes its password nowhere (F46)', async ({ open, world }) => {
  const tab = await open(`<p tabindex="0" contenteditable onfocus="contentEditable = false">Locked</p>`);
  const { stderr, stdout } = await tab.surf('fill p MARKED-four');
  expect(stderr).toContain('Element is not an <input>');
  expect(stdout + stderr + world.logTail(1000)).not.toContain('MARKED');
});

test('a password stays hidden after a thousand other secrets', async ({ open }) => {
  const tab = await open('<input type="password">');
  await tab.call('fill', { target: 'input', value: 'MARKED-five' });
  const query = `Array.from({ length: 1100 }, (_, n) => 'sig=signature' + n).join('&')`;
  await tab.call('js', { code: `console.log(document.querySelector('input').value); await fetch('/?' + ${query})` });
  const { stdout } = await tab.surf('console --level log');
  expect([stdout.includes('[redacted]'), stdout.includes('MARKED')]).toEqual([true, false]);
});

test('a batch takes no relative path, and CRLF is printed as it is', async ({ open }) => {
  const tab = await open('<button onclick="log(1)">Go</button>');
  const actions = [
    { type: 'click', target: 'button' },
    { type: 'upload', target: 'button', files: ['config.json'] },
  ];
  await expect(tab.call('batch', { actions })).rejects.toThrow('Action 2: files must be a whole path');
  const joined = [{ type: 'upload', target: 'button', files: '/whole.txt,config.json' }];
  await expect(tab.call('batch', { actions: joined })).rejects.toThrow('files must be a whole path');
  expect(await tab.record()).toEqual([]);
  expect((await tab.surf(['js', String.raw`'a,b\r\nc\rd\x1B'`])).stdout).toBe('a,b\r\nc\uFFFDd\uFFFD\n');
});

test('activity is followed, a CPU is slowed, and many commands at once draw no warning', async ({ open, world }) => {
  const tab = await open(Array.from({ length: 12 }, (_, n) => `<input id="f${n}">`).join(''));
  const following = world.start(['activity', '--follow', `id:${tab.id}`]);
  let heard = '';
  following.child.stdout!.on('data', (chunk) => (heard += chunk));
  await tab.call('page.text');
  await expect.poll(() => heard).toContain('page.text');
  expect(await tab.call('emulate.cpu', { rate: 2 })).toMatchObject({ cpu: 2 });
  await tab.call('emulate.reset');
  await expect.poll(() => heard).toContain('emulate.cpu --rate 2');
  following.child.kill();
  await following.done;

  const fields = Array.from({ length: 12 }, (_, n) => ({ selector: `#f${n}`, value: 'x' }));
  const waits = fields.map(() => tab.call('wait.text', { text: 'Done', timeout: 60_000 }));
  await tab.call('form.fill', { data: fields });
  await tab.evaluate(`document.body.append('Done')`);
  await Promise.all(waits);
  expect(world.logTail(1000)).not.toContain('MaxListeners');
});

test("a latch stops our click that misses, and none of the person's elsewhere", async ({ open, world }) => {
  const button = (id: string, top: number) =>
    `<button id="${id}" onclick="log(id)" style="position:fixed;left:0;top:${top}px;width:90px;height:40px">${id}</button>`;
  const tab = await open(button('halt', 0) + button('theirs', 50) + button('send', 100));
  const [bundle] = buildSync({
    entryPoints: ['src/browser/injected/chat/latch.ts'],
    bundle: true,
    globalName: 'ours',
    write: false,
  }).outputFiles;
  await tab.evaluate(`${bundle!.text}; var latch = new ours.Latch(({ target }) => target.id === 'send');
    latch.arm({ id: 'one', forMs: 600000, mismatch: () => null }); latch.aim = { x: 20.5, y: 20.5 }`);
  for (const y of [70, 20.5, 70, 120]) await tab.call('click', { x: 20.5, y, diff: false });
  expect(await tab.record()).toEqual(['theirs', 'theirs']);
  expect(await tab.evaluate('latch.snapshot.status')).toBe('revoked');

  // Pinched and panned, the page has the person's button where our aim was taken.
  const cdp = await world.person.cdp();
  const { sessionId } = await cdp.call('Target.attachToTarget', { targetId: tab.targetId, flatten: true });
  await cdp.call('Emulation.setPageScaleFactor', { pageScaleFactor: 3 }, sessionId);
  await tab.evaluate(`document.body.insertAdjacentHTML('beforeend', '<p id="far" style="position:absolute;top:90vh">Far');
    far.scrollIntoView(); theirs.style.top = visualViewport.offsetTop + 'px';
    latch.arm({ id: 'two', forMs: 600000, mismatch: () => null })`);
  expect(await tab.evaluate('visualViewport.offsetTop')).toBeGreaterThan(50);
  for (const type of ['mousePressed', 'mouseReleased'])
    await cdp.call('Input.dispatchMouseEvent', { type, x: 20.5, y: 20.5, button: 'left', clickCount: 1 }, sessionId);
  expect(await tab.record()).toEqual(['theirs', 'theirs']);
  expect(await tab.evaluate('latch.snapshot.status')).toBe('revoked');
});

/** As the look at a parked round takes it. */
async function lookAt(world: World, { id: tabId, targetId: target }: Tab) {
  const [{ name: profile }] = (await world.call('profiles')).profiles;
  await world.redis().hset(keys.tab(tabId), { profile, run: world.person.link!.run, target });
  vi.doMock('../../src/home/paths.ts', () => ({ distPath: (file: string) => `dist/${file}` }));
  const { LeasedTab } = await import('../../src/browser/leased-tab.ts');
  return LeasedTab.open({
    hubSocket: pathsOf(await loadConfiguration(world.env)).hubSocket,
    tabId,
    epoch: await world.redis().hincrby(keys.tab(tabId), 'epoch', 1),
    acting: false,
    pageMs: 600_000,
    config: { page: providerNamed('chatgpt').page, nonce: 'none' },
  });
}

test("a lease that only looks ends at the person's dialog, and leaves it to them", async ({ open, world }) => {
  const tab = await open('Sign in');
  await tab.call('wait.load');
  using lease = await lookAt(world, tab);

  await tab.evaluate(`void setTimeout(() => log(prompt('Your code?')))`);

  await expect.poll(() => lease.hub.cdp.ended.aborted).toBe(true);
  await expect(lease.script('look')).rejects.toThrow('has gone');
  await expect.poll(() => tab.call('dialog.accept', { text: '1234' }).then(Boolean, () => false)).toBe(true);
  expect(await tab.record()).toEqual(['1234']);
});

test('a lease that only looks answers the question that its own reload raises', async ({ open, world, web }) => {
  const tab = await open('<button onclick="onbeforeunload = () => true">Edit</button>');
  await tab.call('click', { target: 'button', diff: false });
  using lease = await lookAt(world, tab);

  await lease.leaving(() => lease.page.goto(web.page('Fresh')));

  await expect.poll(() => tab.evaluate('document.body?.innerText')).toBe('Fresh');
});

test('a stream that began with a reload lets the next action by', async ({ open, world }) => {
  const tab = await open(`<script>console.log('loaded')</script><button onclick="console.log('pressed')">Go</button>`);
  await tab.call('wait.load');
  const { child, output, done } = world.start(['console', '--reload', '--stream', '--tab-id', `${tab.id}`]);
  await expect.poll(() => output.stdout).toContain('loaded');
  await tab.call('click', { target: 'button', diff: false });
  await expect.poll(() => output.stdout).toContain('pressed');
  child.kill('SIGINT');
  expect((await done).stdout).toMatch(/^\[log] loaded.*\n\[log] pressed.*\n$/);
});

test('a stream whose reader has stopped is ended, and does not pile up', async () => {
  const over = gate();
  const server = createServer((socket) =>
    serveRequest(socket, async (_, gone, send) => {
      for (let sent = 0; sent < 64 && !gone.aborted; sent++, await nextTurn()) send({ update: 'x'.repeat(2 ** 20) });
      over.open();
    }),
  ).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const reader = connect((server.address() as AddressInfo).port, '127.0.0.1');
  writeLine(reader, {});
  await over.opened;
  let last: Reply | undefined;
  readLines(reader, (reply: Reply) => (last = reply));
  await once(reader, 'close');
  server.close();
  expect(last).toMatchObject({ error: { code: 'output_unwritable' } });
});

test('a go that a crash interrupts asks for its address once', async ({ open, web, world }) => {
  const [asked, tab] = [gate(), await open('Start')];
  let count = 0;
  const url = web.route('/confirm', (_, response) => (++count === 1 ? asked.open() : void response.end('Twice')));
  const going = tab.call('go', { url });
  await asked.opened;
  world.signal('worker', 'SIGKILL');
  await expect(going).rejects.toThrow('[outcome_unknown]');
  expect(count).toBe(1);
});

test.runIf(isFullRun)('a lost link is not taken for a closed tab (F48)', async ({ ownWorld, web }) => {
  const world = await ownWorld({ link: 'extension' });
  const tab = await openTab(world, web.page('Here'));
  const held = tab.call('js', { code: `log('held'); await new Promise(() => {})`, timeout: 120_000 });
  held.catch(() => {});
  await expect.poll(tab.record).toContain('held');
  await world.surf(['extreload']);
  await expect(held).rejects.toThrow('[outcome_unknown]');
  expect(await tab.call('js', { code: 'record' })).toMatchObject({ value: ['held'] });
});
