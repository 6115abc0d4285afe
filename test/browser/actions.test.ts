import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { gate, isFullRun } from '../support/fixtures.ts';
import { storedText } from '../support/stored-files.ts';
import { test, withRefs, type Tab } from './support.ts';

test('a click is trusted, reaches a button far down a hidden tab, and reports what changed (F43)', async ({ open }) => {
  const tab = await open(
    `<p id="out">Unsaved</p><button style="margin-top:9000px" onclick="log(event.isTrusted); out.textContent = 'Saved'">Save</button>`,
  );
  const { stdout } = await tab.surf('click text=Save');
  expect(stdout).toBe('succeeded: Clicked button "Save".\n- "Unsaved"\n+ "Saved"\n');
  expect(await tab.record()).toEqual([true]);
  expect(await tab.call('click', { selector: 'button' })).toMatchObject({ verdict: 'uncertain', changes: [] });
});

test('a click under an overlay, on a disabled button or on one of several does nothing and says why (F43)', async ({
  open,
}) => {
  const tab =
    await open(`<body onclick="log('click')"><button id="under">Pay</button><button id="off" disabled>Off</button>
    <div id="veil" style="position:fixed;inset:0">Cookies?</div>`);
  const covered = await tab.surf('click #under');
  expect(covered).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^\[element_covered].*div#veil "Cookies\?"/),
  });
  await expect(tab.call('click', { target: '#off' })).rejects.toThrow('button "Off" is disabled');
  await expect(tab.call('click', { target: 'button' })).rejects.toThrow(
    /ambiguous_element.*e1 button "Pay", e2 button "Off"/,
  );
  await expect(tab.call('click', { target: 'Pay now!' })).rejects.toThrow(/bad_usage.*text=WORDS/);
  expect(await tab.record()).toEqual([]);
});

test('a script may be an expression, statements or a body, and its output is capped', async ({ open }) => {
  const tab = await open('<title>Here</title><script>var own = 7</script>');
  const value = async (code: string) => (await tab.call('js', { code })).value;
  expect(await value('return document.title')).toBe('Here');
  expect(await value('{ own }')).toEqual({ own: 7 });
  for (const _ of [1, 2]) expect(await value('const twice = own * 2; twice')).toBe(14);
  expect(await value('const late = await Promise.resolve([1n]); return late // done')).toEqual(['1']);
  expect(await value('log(1)')).toBe(null);
  await expect(value('log(2); missing()')).rejects.toThrow('[script_failed] The script threw ReferenceError: missing');
  await expect(value('log(3) }')).rejects.toThrow('does not parse');
  expect(await tab.record()).toEqual([1, 2]);
  const { stdout } = await tab.surf('eval -', { stdin: `'é'.repeat(40000)` });
  expect(stdout).toMatch(/^é{25000}\n\[Cut at byte 50000 of 80000.*--offset 50000/);
});

test("the rest of a script's output comes without running it again", async ({ open }) => {
  const tab = await open('Start');
  const part = (offset: number) => tab.call('js', { code: 'log(1); return "abcdefghij"', offset, max_bytes: 4 });

  expect(await part(0)).toMatchObject({ value: 'abcd', next_offset: 4 });
  await tab.call('js', { code: '"another script"', max_bytes: 4 });
  expect([await part(4), await part(8), await part(8)].map(({ value }) => value)).toEqual(['efgh', 'ij', 'ij']);
  expect(await tab.record()).toEqual([1]);

  await part(0);
  expect(await tab.record()).toEqual([1, 1]);
});

test('go loads a page, a link is followed, and history leads back and forward', async ({ open, web }) => {
  const tab = await open('Start');
  const last = web.page('Last');
  const first = web.page(`<a href="${last}">On</a>`);
  expect(await tab.call('go', { url: first })).toMatchObject({ verdict: 'succeeded', url: first });
  expect(await tab.call('click', { target: 'a', settle: 20_000 })).toMatchObject({ verdict: 'succeeded', url: last });
  expect(await tab.call('back')).toMatchObject({ verdict: 'succeeded', url: first });
  expect(await tab.call('js', { code: 'document.body.innerText' })).toMatchObject({ value: 'On' });
  await tab.call('forward');
  expect(await tab.evaluate('location.href')).toBe(last);
  await expect(tab.call('forward')).rejects.toThrow('no later page');
  await expect(tab.call('go', { url: 'javascript:log(1)' })).rejects.toThrow('[bad_usage]');
  await expect(tab.call('go', { url: 'unmapped.test' })).rejects.toThrow(/navigation_failed.*ERR_NAME_NOT_RESOLVED/);
  expect(await tab.call('go', { url: web.elsewhere(last) })).toMatchObject({ verdict: 'succeeded' });
});

test('a ref stays with its element, or fails as stale, and never means another (F42)', async ({ open, web }) => {
  const html = `<body onclick="log(event.target.textContent)"><button id="pay">Pay</button><button id="row">Ada</button>`;
  const tab = await open(html);
  const refs = async () => (await tab.surf('read')).stdout.match(/\be\d+\b/g)!;
  const [pay, row] = await refs();
  await tab.evaluate(`document.body.insertAdjacentHTML('afterbegin', '<button>Delete</button>')`);
  await refs();
  await tab.call('click', { target: `@${pay}` });
  expect(await tab.record()).toEqual(['Pay']);

  await tab.evaluate(`pay.replaceWith(pay.cloneNode(true)); row.textContent = 'Bob'`);
  await expect(tab.call('click', { ref: pay })).rejects.toThrow(/stale_ref.*"Pay", which has been removed/);
  await expect(tab.call('click', { ref: row })).rejects.toThrow(/stale_ref.*"Ada", and is now button "Bob"/);
  expect(await tab.record()).toEqual(['Pay']);

  await tab.call('go', { url: web.page(html) });
  expect(await refs()).not.toContain(pay);
  await expect(tab.call('click', { ref: pay })).rejects.toThrow('[stale_ref]');
  expect(await tab.record()).toEqual([]);
});

test('a button that slips away under the pointer passes its click to no other', async ({ open }) => {
  const tab =
    await open(`<body onclick="log(event.target.id)"><button id="keep">Keep</button><button id="wipe">Wipe</button>
    <script>keep.onpointerover = () => keep.before(wipe)</script>`);
  await expect(tab.call('click', { target: '#keep' })).rejects.toThrow(/"Keep" moved.*Nothing was clicked/);
  expect(await tab.record()).toEqual([]);
});

test('a dialog is reported, holds up only its tab, and is answered (F44)', async ({ open }) => {
  const tab = await open(`<button id="late" onclick="setTimeout(() => log(confirm('Sure?')), 50)">Delete</button>
    <button id="ask" onclick="log(prompt('Name?', 'Ada'))">Ask</button>`);
  const other = await open('<button onclick="log(1)">Go</button>');
  expect((await tab.surf('click #late --settle 20000')).stdout).toContain('A dialog is open (confirm): "Sure?"');
  await expect(tab.call('click', { target: '#ask' })).rejects.toThrow('[dialog_open]');
  await other.call('click', { target: 'button' });
  expect((await tab.surf('dialog.info')).stdout).toContain('"Sure?"');
  await tab.surf('dialog.dismiss');
  for (const line of ['dialog.accept --text "response"', 'dialog accept']) {
    expect(await tab.call('click', { target: '#ask' })).toMatchObject({ dialog: { type: 'prompt' } });
    expect(await tab.surf(line)).toMatchObject({ code: 0 });
  }
  await expect(tab.call('dialog.accept')).rejects.toThrow('[no_dialog]');
  expect([await tab.record(), await other.record()]).toEqual([[false, 'response', 'Ada'], [1]]);
});

test('on a page of 20,000 elements, a click and a wait print little (F45)', async ({ open }) => {
  const tab =
    await open(`<button onclick="for (const p of document.querySelectorAll('p')) p.append(' done')">Go</button>
    ${Array.from({ length: 20_000 }, (_, row) => `<p>Row ${row}</p>`).join('')}`);
  const { stdout } = await tab.surf('click button');
  expect(stdout).toMatch(/^succeeded.*… \d+ more\. See the page with: surf read\n$/s);
  const waited = await tab.surf('wait --text Row 19999 done');
  expect([waited.code, stdout.length + waited.stdout.length < 1000]).toEqual([0, true]);
});

test('a password or a token is in no report, log or stored value (F46)', async ({ open, web, world }) => {
  const tab = await open(
    `<input type="password" oninput="shown.textContent = 'You typed ' + value"><p id="shown"></p>`,
  );
  await tab.call('tab.name', { name: 'secretive' });
  const said = [
    await tab.call('fill', { target: 'input', value: 'MARKED-one' }),
    await tab.call('type', { target: 'input', text: 'MARKED-two' }),
  ];
  expect(await tab.evaluate('shown.textContent')).toBe('You typed MARKED-oneMARKED-two');
  said.push(await tab.call('go', { url: `${web.page('In')}?access_token=MARKED-three` }));
  said.push(await tab.call('tab.name', { name: 'secretive' }), await world.call('tab.list'));
  const stored = storedText(world.paths.redisData);
  expect(stored).toContain('secretive');
  expect(JSON.stringify([said, stored, world.logTail(1000)])).not.toContain('MARKED');
});

test('a verdict names a human check or a rate limit, and waits for what a click has asked for', async ({
  open,
  web,
}) => {
  const slow = web.route('/slow', (_, response) => setTimeout(() => response.end('Fetched'), 400));
  const limited = web.route('/limited', (_, response) => response.writeHead(429).end());
  const tab =
    await open(`<button id="a" onclick="out.append('…'); fetch('${slow}').then((r) => r.text()).then((t) => out.append(t))">A</button>
    <button id="b" onclick="fetch('${limited}')">B</button><a href="${web.page('Verify you are human')}">C</a><p id="out">`);
  expect((await tab.call('click', { target: '#a', settle: 20_000 })).changes).toContain('+ "Fetched"');
  expect(await tab.call('click', { target: '#b', settle: 1500 })).toMatchObject({ verdict: 'blocked' });
  expect(await tab.call('click', { target: 'a', settle: 20_000 })).toMatchObject({ verdict: 'needs_human' });
});

const FORM = `<form onsubmit="log('submit'); return false">
  <label>Name <input id="input"></label><input id="mail" type="email" value="a@b.c"><input id="day" type="date">
  <input id="fixed" readonly><input id="agree" type="checkbox"><button>Send</button></form>
  <select id="one"><option value="a">Option A<option value="b">Display Text<option>Option C</select>
  <select id="many" multiple><option>Option A<option>Option B<option>Option C</select>
  <input id="files" type="file" multiple hidden><button id="pick" onclick="files.click()">Pick</button>
  <div id="editor" contenteditable>Old</div><p id="tip" onmouseenter="log('hover'); this.onmouseenter = null">Tip</p>
  <p id="card" draggable="true" ondragstart="event.dataTransfer.setData('text', 'card')">Card</p>
  <canvas style="position:fixed;left:90px;top:90px;width:400px;height:300px" hidden id="board"
    onmousedown="log(['down', event.x, event.y])" onmouseup="log(['up', event.x, event.y])" ondblclick="log('dbl')"></canvas>
  <p id="bin" style="margin-top:4000px" ondragover="return false" ondrop="log(event.dataTransfer.getData('text'))">Bin</p>`;

/** Runs each line on one tab. After it, the expression has that value in the page. */
async function play(tab: Tab, rows: [line: string, expression: string, value: unknown][], options = {}) {
  for (const [line, expression, value] of rows) {
    const { code, stderr } = await tab.surf(await withRefs(tab, line), options);
    expect([line, code, stderr, await tab.evaluate(expression)]).toEqual([line, 0, '', value]);
  }
}
const LOGGED = 'record.splice(0)';

test("the manuals' ways to type, fill, choose and upload", async ({ open, world }) => {
  const tab = await open(FORM);
  for (const name of ['a.txt', 'b.txt']) writeFileSync(join(world.folder, name), name);
  const chosen = '[...many.selectedOptions].map((option) => option.index)';
  const uploaded = 'Promise.all([...files.files].map((file) => file.text()))';
  await play(tab, [
    ['type "hello" --into "#input"', 'input.value', 'hello'],
    ['type --text " é😀"', 'input.value', 'hello é😀'],
    ['type "m" --ref {#mail}', 'mail.value', 'a@b.cm'],
    ['key "cmd+a"', 'String(getSelection())', 'a@b.cm'],
    ['type {#input} "new" --clear --submit', `[input.value, ${LOGGED}]`, ['new', ['submit']]],
    ['press Enter', LOGGED, ['submit']],
    ['key.repeat --key Backspace --count 2', 'input.value', 'n'],
    ['press Shift+Tab #mail', 'document.activeElement.id', 'input'],
    ['type "er" --selector #editor --method js', 'editor.textContent', 'Older'],
    ['clear #editor', 'editor.textContent', ''],
    ['paste --html -- <b>Bold</b>', 'editor.innerHTML.replace("<br>", "")', '<b>Bold</b>'],
    ['paste @{#input} --diff -- --more', 'input.value', 'n--more'],
    ['fill text=Name -- --value', 'input.value', '--value'],
    ['fill #input ""', 'input.value', ''],
    ['fill #day 2026-01-02', 'day.value', '2026-01-02'],
    ['fill #one "Display Text"', 'one.value', 'b'],
    [
      `form.fill --data '[{"ref":"{#input}","value":"John"},{"ref":"{#agree}","value":true}]'`,
      '[input.value, agree.checked]',
      ['John', true],
    ],
    ['select {#one} "Option A"', 'one.value', 'a'],
    ['select {#many} "Option A" "Option B"', chosen, [0, 1]],
    ['select {#one} --by label "Display Text"', 'one.value', 'b'],
    ['select --selector #one --by index 2', 'one.value', 'Option C'],
    ['upload --ref {#files} --files "a.txt,b.txt"', uploaded, ['a.txt', 'b.txt']],
    ['upload #pick b.txt', uploaded, ['b.txt']],
  ]);
});

test('an entry that cannot be made changes nothing, and names the cause (F43)', async ({ open }) => {
  const tab = await open(`${FORM}<script>oninput = onkeydown = ({ type }) => log(type)</script>`);
  const missing = await tab.surf('select #one Z');
  expect(missing).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('"Option A" (a), "Display Text" (b), "Option C".'),
  });
  const refused: [string, object, RegExp][] = [
    ['type', { text: 'x' }, /No element has the focus/],
    ['type', { text: 'x', target: '#tip' }, /cannot take the focus/],
    ['fill', { target: '#fixed', value: 'x' }, /read-only/],
    ['fill', { target: '#agree', value: 'maybe' }, /true or false/],
    ['fill', { target: '#day', value: 'soon' }, /value of that form/],
    ['key', { key: 'ctrl+Nope' }, /bad_usage.*not a key/],
    ['form.fill', { data: '[{"selector":"#input","value":"x"},{"ref":"e999","value":1}]' }, /stale_ref/],
    ['form.fill', { data: '[{' }, /bad_usage.*JSON list/],
    ['upload', { target: '#files', files: '/nowhere/a.txt' }, /input_unreadable/],
    ['upload', { target: '#files', files: ['/nowhere/.env'] }, /sensitive_blocked/],
  ];
  for (const [command, input, cause] of refused) await expect(tab.call(command, input)).rejects.toThrow(cause);
  await tab.evaluate(`document.body.insertAdjacentHTML('beforeend', '<div id="veil" style="position:fixed;inset:0">')`);
  await expect(tab.call('fill', { target: '#input', value: 'x' })).rejects.toThrow('covered by div#veil');
  expect(await tab.surf('click e999 --soft-fail --json')).toMatchObject({ code: 0, stdout: '' });
  expect(await tab.record()).toEqual([]);
});

test("the manuals' ways to point, drag and scroll", async ({ open }) => {
  const tab = await open(FORM);
  const atEnd = 'scrollY + innerHeight >= document.documentElement.scrollHeight - 1';
  await play(tab, [
    ['hover --ref {#tip}', LOGGED, ['hover']],
    ['drag #card #bin --trusted', LOGGED, ['card']],
    ['scroll top', 'scrollY', 0],
    ['scroll down 800', 'scrollY', 800],
    ['scroll up 400', 'scrollY', 400],
    ['scroll.bottom', atEnd, true],
    ['scroll #input', 'scrollY', 0],
    ['scroll.to --ref {#bin}', atEnd, true],
    [`js "board.hidden = false"`, 'board.hidden', false],
    [
      'click --x 100 --y 200',
      LOGGED,
      [
        ['down', 100, 200],
        ['up', 100, 200],
      ],
    ],
    ['mouse-click 400 300 --dbl', `${LOGGED}.at(-1)`, 'dbl'],
    [
      'drag --from-x 100 --from-y 100 --to-x 200 --to-y 200',
      LOGGED,
      [
        ['down', 100, 100],
        ['up', 200, 200],
      ],
    ],
  ]);
  await tab.evaluate(
    `document.body.innerHTML = '<main id="pane" style="height:99px;overflow:auto"><p style="height:900px">'`,
  );
  await tab.call('scroll', { amount: 50 });
  expect((await tab.surf('scroll.info')).stdout).toMatch(/^main#pane is at 50 of \d+ px/);
});

/** On a loaded machine, a page may not even answer in a short time. */
const OVERDUE = /^\[page_(timeout|unresponsive)]/;

test('each wait ends when its thing happens, and says so when it does not', async ({ open, web, world }) => {
  const held = gate();
  const slow = web.route('/held', (_, response) => void held.opened.then(() => response.end()));
  const tab = await open('<canvas id="board"></canvas><button style="position:fixed;inset:0;opacity:0"></button>');
  await tab.call('js', {
    code: `void fetch('${slow}').then((r) => r.text()); var spin = setInterval(() => (board.title += '.'), 1)`,
  });
  const waits: [string, object][] = [
    ['wait.element', { target: '.loaded' }],
    ['wait.text', { text: 'saved' }],
    ['wait.url', { pattern: '/succ*s' }],
    ['wait.network', {}],
    ['wait.dom', { stable: 2000 }],
    ['wait.pixels', {}],
  ];
  await Promise.all(
    waits.map(([name, input]) => expect(tab.call(name, { ...input, timeout: 200 })).rejects.toThrow(OVERDUE)),
  );

  await expect(tab.call('wait.human', { timeout: 200 })).rejects.toThrow(OVERDUE);

  const lines = [
    'wait.element ".loaded"',
    'wait .loaded',
    'wait.url "/success"',
    'wait.network',
    'wait.dom --stable 100',
    'wait.load',
    'wait 0.1',
  ];
  const waiting = lines.map((line) => tab.surf(line));
  await tab.evaluate(`for (let id = 0; id < 99; id++) clearInterval(id); history.pushState(0, '', '/success');
    document.body.insertAdjacentHTML('beforeend', '<p class="loaded">Saved</p>')`);
  held.open();
  expect((await Promise.all(waiting)).map(({ code, stderr }) => code || stderr)).toEqual(lines.map(() => ''));

  const human = tab.surf('wait --human --timeout 60000');
  await expect.poll(() => tab.evaluate(`!!document.querySelector('surf-banner')`)).toBe(true);
  await tab.evaluate(`onclick = () => document.body.append('Signed in')`);
  for (const type of ['mousePressed', 'mouseReleased'])
    await world.person.send(tab, 'Input.dispatchMouseEvent', { type, x: 50, y: 50, button: 'left', clickCount: 1 });
  expect((await human).stdout).toBe('succeeded: The person has acted.\n+ "Signed in"\n');

  await tab.evaluate(`setInterval(() => (board.style.background = '#' + Math.random().toString(16).slice(2, 8)), 20)`);
  expect(await tab.surf('wait --pixel-change --timeout 60000')).toMatchObject({ code: 0 });
});

test("commands follow frame.switch into another site's frame, and never fall out of it", async ({ open, web }) => {
  const inner = web.page(`<title>Inner</title><input id="card">
    <button id="pay" style="margin-top:900px" onclick="top.postMessage([event.isTrusted, card.value], '*')">Pay</button>`);
  const tab =
    await open(`<script>onmessage = ({ data }) => log(data)</script><button id="pay" onclick="log('outer')">Pay</button>
    <iframe id="payment-iframe" name="checkout" style="margin-top:2000px;border:9px solid" src="${web.elsewhere(inner)}"></iframe>`);
  const { frames } = await tab.call('frame.list');
  expect(frames).toMatchObject([
    { id: 'main', current: true },
    { index: 0, name: 'checkout', cross_origin: true },
  ]);
  expect((await tab.surf(`frame.js "return document.title" --id ${frames[1].id}`)).stdout).toBe('Inner\n');
  expect((await tab.surf('frame.diagnose #card')).stdout).toContain(`frame.switch --id ${frames[1].id}`);

  await tab.surf('frame.switch --selector "#payment-iframe"');
  await tab.call('type', { target: '#card', text: '42' });
  const { ref } = await tab.call('element.ref', { selector: '#pay' });
  await tab.surf('frame.main');
  await tab.call('click', { ref });
  await tab.surf(`batch --actions '[{"type":"frame.switch","index":0},{"type":"click","selector":"#pay"}]'`);
  await expect.poll(tab.record).toEqual([
    [true, '42'],
    [true, '42'],
  ]);

  await tab.call('frame.main');
  await tab.surf('frame.switch --name "checkout"');
  await tab.evaluate(`document.querySelector('iframe').remove()`);
  await expect.poll(() => tab.call('frame.list')).toMatchObject({ frames: [{ current: false }] });
  await expect(tab.call('click', { selector: '#pay' })).rejects.toThrow('[frame_gone]');
  expect(await tab.record()).toHaveLength(2);
});

test.runIf(isFullRun)("a page that comes back from the browser's cache has its frames", async ({ open, web }) => {
  const tab = await open(`<iframe src="${web.page('<button onclick="top.log(1)">Go</button>')}"></iframe>`);
  await tab.call('go', { url: web.page('Away') });
  await tab.call('back');
  await tab.call('frame.switch', { index: 0 });
  await tab.call('click', { target: 'button' });
  expect(await tab.record()).toEqual([1]);
});

test('a link to a new tab opens it in the background', async ({ open, web, world }) => {
  const url = web.page('New');
  const tab = await open(`<a target="_blank" href="${url}"><b>On</b></a>`);
  expect((await tab.call('click', { target: 'b' })).changes).toContain(`+ a new tab at ${url}`);
  await expect.poll(() => world.call('tab.list', { match: url })).toMatchObject([{ active: false }]);
  await world.call('tab.close', { id: url });
});

test('a batch is read whole before it runs, and stops at its first failure', async ({ open }) => {
  const tab = await open('<input id="field"><button onclick="log(field.value)">Go</button>');
  const stdin = `\uFEFF# Start\r\nfill #field "a \\"b\\""\r\n\r\nclick button\r\neval log("it's")\r\nclick e999\r\nclick button\r\n`;
  expect(await tab.surf('batch', { stdin })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^\[stale_ref] Line 6: /),
  });
  expect(await tab.surf('batch', { stdin: 'click button\nclick --nope' })).toMatchObject({ code: 2 });
  const click = { type: 'click', target: 'button' };
  await expect(tab.call('batch', { actions: [click, { type: 'ask' }] })).rejects.toThrow(
    'Action 2: "ask" is not a browser command',
  );
  expect(await tab.record()).toEqual(['a "b"', "it's"]);
});

test('a batch stays on the tab that it matched', async ({ open, web, world }) => {
  const tab = await open('<title>Only here</title>');
  const stdin = `go ${web.page('<title>Elsewhere</title>')}\neval log(document.title)`;
  await world.surf(['batch', '--tab', 'only here'], { stdin });
  expect(await tab.record()).toEqual(['Elsewhere']);
});
