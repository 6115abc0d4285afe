import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test, type Tab } from '../browser/support.ts';
import type { World } from '../support/world.ts';
import { saveFile } from '../workflows/support.ts';
import { filesHolding } from '../support/stored-files.ts';
import { handsOn, linesOf, openShop, savedOperation, succeed, the } from './support.ts';

const start = async (tab: Tab, op: string, more: object = {}): Promise<string> =>
  (await tab.call('playbook.record', { action: 'start', name: 'site', op, ...more })).record.id;
const act = (tab: Tab, action: string, more: object = {}) => tab.call('playbook.record', { action, ...more });

async function stopAndSave(world: World, tab: Tab, more: object = {}) {
  const { record } = await act(tab, 'stop', more);
  const { warnings } = await succeed(world, ['pb', 'save', '--from-record', record.id]);
  const operation = savedOperation(world, 'site', record.op);
  return { warnings: warnings.join('\n'), operation, lines: linesOf(operation) };
}

const use = (world: World, tab: Tab, ...args: string[]) => tab.surf(['use', 'site', ...args]);

test('a read finds a target that has moved, and says so; a write stops', async ({ world, web, open }) => {
  const shop = openShop(web, '/moved');
  const tab = await open(shop.url);
  for (const [op, label] of Object.entries({ find: 'Find', order: 'Order' })) {
    await start(tab, op);
    await tab.call('fill', { selector: '#item', value: 'tea' });
    await tab.call('locate.role', { role: 'button', name: label, action: 'click' });
    await stopAndSave(world, tab, { read: op === 'find' });
  }
  Object.assign(shop, { findLabel: 'Find products', orderLabel: 'Order now' });

  const read = await use(world, tab, 'find', '--product', 'mate');
  expect(read).toMatchObject({ code: 0, stdout: expect.stringContaining('green mate') });
  expect(read.stderr).toContain('role=button[name="Find"] has moved. The closest is button "Find products".');
  const write = await use(world, tab, 'order', '--product', 'mate', '--write');
  expect(write).toMatchObject({ code: 1, stderr: expect.stringContaining('[target_moved]') });
  expect(shop.orders).toHaveLength(1);
});

test('a read never writes through the control that it takes for a moved one', async ({ world, web, open }) => {
  const shop = openShop(web, '/substitute');
  const tab = await open(shop.url);
  await start(tab, 'look');
  await tab.call('click', { target: 'text=Find' });
  await stopAndSave(world, tab, { read: true });
  Object.assign(shop, { findLabel: 'Catalogue', orderLabel: 'Find and order' });

  const read = await use(world, tab, 'look');
  expect(read).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Its POST request may write, and was stopped'),
  });
  expect(shop.orders).toEqual([]);
  await tab.call('click', { target: 'text=Find and order' });
  expect(shop.orders).toHaveLength(1);
});

test('a replay fails if the site refuses its click, and waits if that may have written', async ({
  world,
  web,
  open,
}) => {
  const shop = openShop(web, '/refused');
  const tab = await open(shop.url);
  for (const [op, label] of Object.entries({ search: 'Find', buy: 'Order' })) {
    await start(tab, op);
    await tab.call('click', { target: `text=${label}` });
    await stopAndSave(world, tab, { read: op === 'search' });
  }
  const failure = { code: 1, stderr: expect.stringMatching(/\[request_failed\].*status (422|500)/) };

  shop.status = 422;
  expect(await use(world, tab, 'buy', '--write')).toMatchObject(failure);
  shop.status = 500;
  expect(await use(world, tab, 'search')).toMatchObject(failure);
  // This is longer than a command's action waits.
  shop.delayMs = 3000;
  const unsure = await use(world, tab, 'buy', '--write', '--again');
  expect(unsure).toMatchObject({ code: 4, stderr: expect.stringContaining('status 500') });
  expect((await use(world, tab, 'buy', '--write')).code).toBe(4);
  expect(shop.orders).toHaveLength(3);
});

test('a mark keeps no password, and an address no token of a reply, also without a trace', async ({
  world,
  web,
  open,
}) => {
  const login = web.route('/sign-in', (_, response) =>
    response.setHeader('content-type', 'application/json').end('{"token":"plainword"}'),
  );
  const tab = await open(`<input type="password" aria-label="Password">
    <button onclick="fetch('${login}').then((reply) => reply.json())">Go</button>`);
  await start(tab, 'marked');
  await tab.call('type', { selector: 'input', text: 'open sesame' });
  await tab.call('click', { selector: 'button' });
  await tab.call('network');
  await tab.call('go', { url: `${tab.url}?t=plainword` });
  await act(tab, 'pause');
  await act(tab, 'mark', { name: 'typed open sesame' });
  const { operation } = await stopAndSave(world, tab);

  expect(JSON.stringify(operation)).toContain('typed [redacted]');
  expect(filesHolding(['open sesame', 'plainword'], world.paths.records)).toEqual([]);
});

test("a row's button is tied to its row, and never taken for another row's", async ({ world, web, open }) => {
  let names = ['Ada'];
  const row = (name: string) => `<tr><td>7<td>${name}<td><button onclick="record.push('${name}')">Delete</button>`;
  const url = web.route('/rows', (_, response) =>
    response
      .setHeader('content-type', 'text/html')
      .end(`<script>record = []</script><table>${names.map(row).join('')}</table>`),
  );
  const tab = await open(url);
  await start(tab, 'remove');
  await tab.call('click', { selector: 'button' });
  const { lines } = await stopAndSave(world, tab);
  expect(lines[1]).toBe('click tr:has(:text-is("Ada")) >> role=button[name="Delete"]');

  names = ['Adam', 'Bob', 'Ada'];
  await use(world, tab, 'remove', '--write');
  expect(await tab.record()).toEqual(['Ada']);
  names = ['Adam'];
  expect((await use(world, tab, 'remove', '--write', '--again')).stderr).toContain('[element_not_found]');
  expect(await tab.record()).toEqual([]);
});

test("a person's steps replay across page loads and frames, and the page's own events are none", async ({
  world,
  web,
  open,
}) => {
  const sent: string[] = [];
  const done = web.route('/done', (request, response) => response.end(`Done ${sent.push(request.url!)}`));
  const form = web.page(`<body style="margin:0"><form action="${done}" target="_self">
    <input name="town" aria-label="Town" style="display:block;height:40px">
    <label style="display:block;height:40px"><input type="checkbox" name="gift">Gift</label>
    <select name="size" aria-label="Size" style="display:block;height:40px"><option value="s">Small<option value="l">Large</select>
    <input name="street" placeholder="Straße" style="display:block;height:40px"></form>
    <script>document.forms[0].append(Object.assign(document.createElement('button'), { textContent: 'Send' }))</script>`);
  const second =
    web.page(`<body style="margin:0"><iframe title="Delivery" style="border:0;height:300px" src="${web.elsewhere(form)}"
    onload="log('loaded')"></iframe><button id="fake">Fake</button><script>setInterval(() => fake.click(), 20)</script>`);
  const first = web.page(`<a href="#more">More</a> <a id="next" href="${second}">Next</a>`);
  const tab = await open('<p>Start');
  const hands = handsOn(world, tab);
  await start(tab, 'deliver', { watch: true });

  await hands.goTo(first);
  await hands.click(the('a'));
  await hands.click(the('#next'));
  await expect.poll(() => tab.record().catch(() => [])).toEqual(['loaded']);
  // Input reaches another site's frame only once that has been drawn.
  await tab.call('screenshot', { output: join(world.folder, 'drawn.png') });
  await hands.clickAt(20, 20);
  await hands.type('Bonn');
  await hands.clickAt(35, 55);
  await world.person.send(tab, 'Input.dispatchKeyEvent', { type: 'keyDown', key: 'Tab', windowsVirtualKeyCode: 9 });
  await hands.down();
  await hands.clickAt(20, 145);
  await hands.type('Ring 1');
  await hands.enter();
  await expect.poll(() => sent).toHaveLength(1);
  const { lines } = await stopAndSave(world, tab);

  expect(lines.filter((line) => !line.startsWith('frame.'))).toEqual([
    `go ${first}`,
    'click role=link[name="More"]',
    'click role=link[name="Next"]',
    'type role=textbox[name="Town"] %{town} true',
    'check role=checkbox[name="Gift"]',
    'select role=combobox[name="Size"] %{size}',
    'type role=textbox[name="Straße"] %{street} true',
    'key role=textbox[name="Straße"] Enter',
  ]);
  const replay = await use(world, await open('<p>Fresh'), 'deliver', '--town', 'Ulm', '--street', 'Weg 2', '--write');
  expect(replay.code, replay.stderr).toBe(0);
  expect(sent).toEqual(['/done?town=Bonn&gift=on&size=l&street=Ring+1', '/done?town=Ulm&gift=on&size=l&street=Weg+2']);
});

test("a person's correction keeps its argument, and a new line is no key", async ({ world, open }) => {
  const tab = await open(`<input aria-label="Name"><textarea aria-label="Story"></textarea>
    <div id="send" style="cursor:pointer" onclick="log([document.querySelector('input').value, document.querySelector('textarea').value])"><b>Send</b></div>`);
  const hands = handsOn(world, tab);
  await start(tab, 'story', { watch: true });
  for (const [css, words] of [
    ['input', 'Ad'],
    ['textarea', 'One'],
    ['input', 'a'],
  ]) {
    await hands.click(the(css!));
    await hands.type(words!);
    if (css === 'textarea') await hands.enter();
  }
  await hands.click(the('#send'));
  const { operation, lines } = await stopAndSave(world, tab);

  expect([Object.keys(operation.args), lines.at(-1)]).toEqual([['name', 'story'], 'click text="Send"']);
  await use(world, tab, 'story', '--name', "O'Brien", '--story', 'a\nb', '--write');
  expect(await tab.record()).toEqual([["O'Brien", 'a\nb']]);
});

test('a command under --watch is recorded once, with forms, dialogs and files', async ({ world, open }) => {
  const tab = await open(`<input aria-label="Name"><input aria-label="Label"><input type="checkbox" aria-label="Agree">
    <input type="file" aria-label="Photo">
    <button onclick="confirm('Sure?') && log([...document.querySelectorAll('input')].map((one) => one.checked || one.value))">Go</button>`);
  await start(tab, 'form', { watch: true });
  const data = ['Ada', 'blue', true].map((value, index) => ({ selector: `input:nth-of-type(${index + 1})`, value }));
  await tab.call('form.fill', { data });
  await tab.call('upload', { selector: '[type=file]', files: [saveFile(world, 'a.txt', 'a')] });
  await tab.call('click', { selector: 'button' });
  await tab.call('dialog.accept');
  const { lines } = await stopAndSave(world, tab);

  expect(lines.map((line) => line.split(' ')[0])).toEqual([
    'go',
    'fill',
    'fill',
    'fill',
    'upload',
    'click',
    'dialog.accept',
  ]);
  const photo = saveFile(world, 'b.txt', 'b');
  const replay = await use(world, tab, 'form', '--name', 'Bob', '--label-value', 'red', '--photo', photo, '--write');
  expect(replay.code, replay.stderr).toBe(0);
  expect(await tab.record()).toEqual([['Bob', 'red', true, 'C:\\fakepath\\b.txt']]);
});

test("another tab's and another session's commands stay out, and what is left out is announced", async ({
  world,
  open,
}) => {
  const page = '<button>Mine</button><button>Theirs</button>';
  const [tab, other] = [await open(page), await open(page)];
  await start(tab, 'own');
  await start(other, 'other');
  await other.call('click', { target: 'text=Theirs' });
  const foreign = await tab.surf('click text=Theirs', { env: { SURF_SESSION: 'agent' } });
  await tab.call('js', { code: 'document.title = "x"' });
  await tab.call('click', { target: 'text=Mine' });
  await expect(start(tab, 'again')).rejects.toThrow('[wrong_state]');
  const { discarded } = await act(other, 'discard');
  const { lines, warnings } = await stopAndSave(world, tab);

  expect(lines).toEqual([`go ${tab.url}`, 'click role=button[name="Mine"]']);
  expect(foreign.stderr).toContain('left out of the recording');
  expect(warnings).toMatch(/A click by the session agent was left out[^]*The command js was left out/);
  expect(existsSync(join(world.paths.records, discarded))).toBe(false);
  expect(await act(tab, 'status')).toEqual({ status: 'idle' });
});

test('a pause leaves out a login, and the replay goes on from where it led', async ({ world, web, open }) => {
  const shop = openShop(web, '/pause');
  const tab = await open(shop.url);
  await start(tab, 'paused', { watch: true });
  await act(tab, 'pause');
  await handsOn(world, tab).click(the('button:last-of-type'));
  await expect.poll(() => shop.orders).toHaveLength(1);
  await tab.call('go', { url: `${shop.url}?all` });
  await act(tab, 'resume');
  const { lines, operation, warnings } = await stopAndSave(world, tab);

  expect([lines, operation.effect, warnings]).toEqual([[`go ${shop.url}?all`, 'page.text'], 'read', '']);
});

test('a POST is no read and gets no client, and recent commands that may write are not saved', async ({
  world,
  web,
  open,
}) => {
  const tab = await open(openShop(web, '/post').url);
  const id = await start(tab, 'post', { network: true });
  await tab.call('click', { target: 'text=Order' });

  await expect(act(tab, 'stop', { read: true })).rejects.toThrow(/\[not_a_read\].*POST.*kept as rec-/);
  const post = JSON.parse(readFileSync(join(world.paths.records, id, 'trace.jsonl'), 'utf8').split('\n')[1]!);
  for (const line of [
    `pb client derive site --from-record ${id} --request-id ${post.id} --out refused`,
    `pb client derive site --from-record ${id} --out refused`,
    `pb save site --op recent --from-recent --tab-id ${tab.id}`,
  ])
    expect((await world.surf(line.split(' '))).stderr, line).toContain('[not_a_read]');
  expect(existsSync(join(world.folder, 'refused'))).toBe(false);
});

test('no credential of an address, a header or a body reaches a file', async ({ world, web, open }) => {
  const secrets = ['pa55-in-url', 'Zk3pQ9xT2mV7bN4r', 'query-secret', 'reply77', 'header-secret', 'in-the-body'];
  const login = web.route('/login', (_, response) =>
    response.setHeader('content-type', 'application/json').end('{"access_token":"reply77"}'),
  );
  web.page(
    `<script>fetch('${login}', { method: 'POST', headers: { 'x-own': 'header-secret' }, body: '{"user":{"password":"in-the-body"}}' })
      .then((reply) => reply.json()).then((reply) => fetch('${web.origin}/as/' + reply.access_token)).then(() => log('sent'))</script>`,
    '/invite/Zk3pQ9xT2mV7bN4r',
  );
  const tab = await open('<p>Start');
  const id = await start(tab, 'secrets', { network: true, include_input_values: true });
  const host = new URL(web.origin).host;
  await tab.call('go', { url: `http://ada:pa55-in-url@${host}/invite/Zk3pQ9xT2mV7bN4r?api_key=query-secret&q=%{x}` });
  await expect.poll(() => tab.record()).toEqual(['sent']);
  const { lines } = await stopAndSave(world, tab);
  await succeed(world, ['pb', 'trace', 'export', '--from-record', id, '--har', 'har/trace.har']);

  expect(lines[0]).toBe(`go ${web.origin}/invite/%{invite_id}?api_key=%{api_key}&q=%%{x}`);
  expect(readFileSync(join(world.folder, 'har/trace.har'), 'utf8')).toContain('/as/%{as_id}');
  expect(
    filesHolding(secrets, world.paths.records, join(world.paths.home, 'playbooks'), join(world.folder, 'har')),
  ).toEqual([]);
});

test.for(['daemon', 'worker'] as const)(
  'a recording outlasts the %s, and announces the gap',
  async (role, { world, open }) => {
    const tab = await open('<button id="one">One</button><button id="two">Two</button>');
    const hands = handsOn(world, tab);
    const id = await start(tab, role, { watch: true });
    const status = async () => (await world.call('playbook.record', { action: 'status', name: id })).record;
    await hands.click(the('#one'));
    await expect.poll(async () => (await status()).steps).toBe(2);

    world.signal(role, 'SIGKILL');
    await expect.poll(async () => (await status()).warnings, { timeout: 60_000 }).toHaveLength(1);
    // A command waits until capture is ready.
    await tab.call('wait.load');
    await hands.click(the('#two'));
    await expect(act(tab, 'stop', { read: true })).rejects.toThrow(/\[not_a_read\].*gap/);
    const { lines, warnings } = await stopAndSave(world, tab, { name: id });

    expect(lines.slice(1)).toEqual(['click role=button[name="One"]', 'wait.load', 'click role=button[name="Two"]']);
    expect(warnings).toContain('Capture was cut off');
  },
);

test('a recording whose tab is closed pauses, says why, and can still be saved', async ({ world, open }) => {
  const tab = await open('<button>One</button>');
  await start(tab, 'closed');
  await tab.call('click', { selector: 'button' });
  await world.person.close(tab);

  await expect.poll(async () => (await act(tab, 'status')).status, { timeout: 30_000 }).toBe('paused');
  const { lines, warnings } = await stopAndSave(world, tab);
  expect([lines[1], warnings]).toEqual(['click role=button[name="One"]', expect.stringContaining('closed')]);
});
