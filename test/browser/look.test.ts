import { closeSync, openSync, readFileSync } from 'node:fs';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { cleanEnv, DIST } from '../support/cli.ts';
import { isFullRun } from '../support/fixtures.ts';
import { refIn, SHOP } from './pages.ts';
import { examples, test, type Example } from './support.ts';

const says =
  (wanted: string | RegExp, unwanted?: string | RegExp): Example[1] =>
  (_, { stdout }) => {
    expect(stdout).toMatch(wanted);
    if (unwanted) expect(stdout).not.toMatch(unwanted);
  };
const logged =
  (...entries: string[]): Example[1] =>
  async (tab) =>
    expect(await tab.record()).toEqual(entries);

describe('read', () => {
  test('shows text, names, states and values in the order of the page, shadow roots and slots included', async ({
    open,
  }) => {
    const tab = await open(`
      <nav aria-label="Site"><a href="/docs">Read <b>more</b></a></nav>
      <h2>Order</h2><p>Two <i>plain</i> words<br>and a line.</p>
      <label>Name <input value="Ada" required></label>
      <input type="checkbox" id="gift" checked><label for="gift">Gift</label>
      <select aria-label="Size"><option>S<option selected>M</select>
      <button disabled><img alt="Bin"></button>
      <div style="cursor:pointer">Open <span>card</span></div>
      <details><summary>Terms</summary>Folded away</details>
      <p hidden>Never</p><p style="visibility:hidden">Nor this</p>
      <div><template shadowrootmode="open"><button><slot></slot> it</button></template>Send</div>`);
    const { text } = await tab.call('read');
    expect(text.replaceAll(/ \[e\d+\]/g, '').split('\n')).toEqual([
      'navigation "Site"',
      '  link "Read more" href="/docs"',
      'heading "Order" [level=2]',
      'text "Two plain words"',
      'text "and a line."',
      'textbox "Name" [required] value="Ada"',
      'checkbox "Gift" [checked]',
      'combobox "Size" value="M" options=["S","M"]',
      'button "Bin" [disabled]',
      'generic "Open card" [cursor=pointer]',
      'button "Terms" [collapsed]',
      'button "Send it"',
    ]);
    for (const [ref] of text.matchAll(/e\d+(?=\])/g)) expect(await tab.call('element.ref', { ref })).toEqual({ ref });
  });

  test('F42: a ref keeps to its element, or is stale', async ({ open, web }) => {
    const html = `<div id="list"><button onclick="log(this.textContent)">Keep</button><button onclick="log('drop')">Drop</button></div>`;
    const tab = await open(html);
    const first = (await tab.call('read')).text;
    const [keep, drop] = [refIn(first, 'Keep'), refIn(first, 'Drop')];
    await tab.evaluate(
      `list.insertAdjacentHTML('afterbegin', '<button onclick="log(0)">New</button>'); list.lastChild.outerHTML += ''`,
    );
    expect(refIn((await tab.call('read')).text, 'Keep')).toBe(keep);
    await tab.call('click', { ref: keep });
    await expect(tab.call('click', { ref: drop })).rejects.toThrow(/stale_ref.*"Drop".*removed/);
    await tab.evaluate(`list.children[1].textContent = 'Pay'`);
    await expect(tab.call('click', { ref: keep })).rejects.toThrow(/stale_ref.*"Keep".*now button "Pay"/);
    expect(await tab.record()).toEqual(['Keep']);

    await tab.call('go', { url: web.page(html) });
    await tab.call('read');
    await expect(tab.call('click', { ref: keep })).rejects.toThrow('stale_ref');
    expect(await tab.record()).toEqual([]);
  });

  test('--diff tells what came, changed, went and was drawn again, and then nothing', async ({ open }) => {
    const tab = await open(
      `<p id="sum">Total 1</p><input id="field" aria-label="Name"><input id="tick" type="checkbox" aria-label="Gift"><button id="old">Old</button><a id="same" href="/">Same</a>`,
    );
    expect(await tab.call('read', { diff: true })).not.toHaveProperty('diff');
    await tab.evaluate(
      `sum.textContent = 'Total 2'; field.value = 'Ada'; tick.click(); old.remove(); same.outerHTML += '<h1>Done</h1>'`,
    );
    expect((await tab.call('read', { diff: true })).text.replaceAll(/e\d+/g, 'REF').split('\n')).toEqual([
      '~ text "Total 2" (was "Total 1")',
      '~ textbox "Name" [REF] value="Ada" (was empty)',
      '~ checkbox "Gift" [REF] [checked] (was not checked)',
      '+ heading "Done" [REF] [level=1]',
      '- button "Old" [REF]',
      '~ link "Same" [REF] href="/" (was REF)',
    ]);
    expect(await tab.call('read', { diff: true })).toMatchObject({ diff: true, text: '' });
  });

  test('F45: a page of 20,000 elements is cut, and all of it can be had', async ({ open }) => {
    const rows = Array.from({ length: 10_000 }, (_, n) => `<div><button onclick="log(${n})">Row ${n}</button></div>`);
    const tab = await open(`<main>${rows.join('')}</main>`);
    expect((await tab.surf('read')).stdout).toMatch(/\d{4} more outside it. For the rest add --all.\n$/);
    const { stdout } = await tab.surf('read --all');
    expect(stdout.length).toBeLessThan(21_000);
    const [, offset] = /Cut at line \d+ of 10001. For the rest add --offset (\d+)/.exec(stdout)!;
    const rest = await tab.call('read', { all: true, offset, max_bytes: 1_000_000 });
    expect(`${stdout}${rest.text}`.match(/(?<=Row )\d+/g)).toEqual(rows.map((_, n) => `${n}`));
    const clicked = await tab.surf(['click', refIn(rest.text, 'Row 9999')]);
    expect(clicked.stdout.length).toBeLessThan(300);
    expect(await tab.record()).toEqual([9999]);
    expect((await tab.call('read', { skeleton: true })).text.split('\n')).toHaveLength(7);
  });

  test('follows the chosen frame, in another process too', async ({ open, web }) => {
    const inner = web.elsewhere(web.page(`<button onclick="this.textContent = 'Paid'">Pay</button>`));
    const tab = await open(`<iframe title="Card" src="${inner}"></iframe>`);
    expect((await tab.call('read')).text).toMatch(/^iframe "Card" \[e\d+\] src=/);
    const inside = await tab.call('read', { target: 'iframe' });
    await tab.call('frame.switch', { index: 0 });
    await tab.call('click', { ref: refIn(inside.text, 'Pay') });
    expect((await tab.call('page.text')).text).toBe('Paid');
  });
});

test('F46: no way of looking prints a password or a token, unless asked', async ({ open, web, world }) => {
  const [password, token] = ['hunter2-MARKED', 'tok3n-MARKED'];
  web.route('/me', (_, response) => response.end(JSON.stringify({ name: 'Ada', access_token: token })));
  const tab = await open(
    `${web.page(`
    <meta name="csrf-token" content="${token}"><title>Sign in</title>
    <form><input aria-label="Password" id="pass" type="password" value="${password}"><input type="hidden" name="_csrf" value="${token}"></form>
    <a href="/next?access_token=${token}">Next</a><p>Your API key: ${token}</p><p>Session: morning</p><p>You typed ${password}</p>
    <script>const config = { apiKey: "${token}" }</script>`)}?token=${token}`,
  );
  const saved = join(world.folder, 'saved.html');
  const looks: [string, object][] = [
    ['read', { include_hidden: true }],
    ['page.text', {}],
    ['page.html', {}],
    ['page.state', {}],
    ['page.readiness', {}],
    ['page.fetch', { url: `/me?token=${token}` }],
    ['search', { term: 'You' }],
    ['locate.text', { text: 'You', all: true }],
    ['perceive', {}],
  ];
  for (const [command, input] of looks) {
    expect(JSON.stringify(await tab.call(command, input)), command).not.toContain('MARKED');
    expect(JSON.stringify(await tab.call(command, { ...input, reveal: true })), command).toContain('MARKED');
  }
  await tab.call('page.save', { output: saved });
  await tab.evaluate(`pass.type = 'text'; pass.value = 'plainword'`);
  const later = JSON.stringify([await tab.call('read', { diff: true }), await tab.call('measure', { selector: 'p' })]);
  expect(later).not.toMatch(/plainword|tok3n/);
  expect(readFileSync(saved, 'utf8') + world.logTail(10_000)).not.toContain('MARKED');
  expect((await tab.call('page.text')).text).toContain('Session: morning');
});

test('a saved page keeps what is only named like a secret', async ({ open, world }) => {
  const harmless = `<a href="/list?key=title&amp;sort_key=created_at" data-key="row-12">List</a><input name="key" value="title"><script>void { key: 'user-name' }</script>`;
  const tab = await open(`${harmless}<a href="/map?key=AIzaSyMARKED4x9">Map</a>`);
  const file = join(world.folder, 'kept.html');

  await tab.call('page.save', { output: file });

  expect(readFileSync(file, 'utf8')).toContain(`${harmless}<a href="/map?key=[redacted]">`);
});

test('page.html is cut on a pipe and whole in a file, and a saved page reads the same', async ({
  open,
  world,
  web,
}) => {
  const tab = await open(
    `<p title='a"b'>1 &lt; 2 é</p><div><template shadowrootmode="open">Inside</template></div>${'<p>Filler text</p>'.repeat(3000)}<p>End`,
  );
  expect((await tab.surf('page.html')).stdout).toMatch(/--offset \d+ or raise --max-bytes.\]\n$/);
  const file = join(world.folder, 'whole.html');
  const stdout = openSync(file, 'w');
  const args = [join(DIST, 'cli.cjs'), 'page.html', '--tab-id', `${tab.id}`];
  spawnSync(process.execPath, args, { env: { ...cleanEnv, ...world.env }, stdio: ['ignore', stdout, 'inherit'] });
  closeSync(stdout);
  const copy = await open(
    web.route('/copy', (_, response) => response.setHeader('content-type', 'text/html').end(readFileSync(file))),
  );
  const { text } = await copy.call('page.text');
  expect(text).toMatch(/^1 < 2 é\nInside\n.*End$/s);
  expect(text).toBe((await tab.call('page.text')).text);
});

test('readiness is judged by what is drawn', async ({ open, web }) => {
  const tab = await open('<p>Start');
  const status = (code: number) =>
    web.route(`/status-${code}`, (_, response) =>
      response.writeHead(code, { 'content-type': 'text/html' }).end('Sorry'),
    );
  const pages: [url: string, state: string, expected?: object][] = [
    [web.page('<input aria-label="User"><input type="password">'), 'login'],
    [web.page('<input type="password" hidden><p>News'), 'ready'],
    [web.page('<input type="password"><p class="results">One'), 'ready', { selector: '.results' }],
    [web.page('<title>Just a moment...</title>Checking'), 'challenge'],
    [web.page(`<h1>Why "verify you are human" annoys</h1>${'<p>A long article.'.repeat(100)}`), 'ready'],
    [web.page('<h1>Page not found</h1>'), 'not-found'],
    [status(410), 'not-found'],
    [status(503), 'error'],
    [web.page('<div aria-busy="true">Wait</div>'), 'loading'],
    [web.page('<p>No results'), 'empty', { selector: '.results', empty_text: 'no results' }],
    [web.page('<p>Elsewhere'), 'login', { url_prefix: 'https://app.example.com/' }],
  ];
  for (const [url, state, expected] of pages) {
    await tab.evaluate(`location = '${url}'`);
    await expect.poll(() => tab.evaluate('document.readyState + location.href')).toBe(`complete${url}`);
    expect(await tab.call('page.readiness', expected), url).toMatchObject({ state });
  }
  await expect(tab.call('wait.ready', { url_prefix: 'https://app.example.com/' })).rejects.toThrow('[page_login]');
  await expect(tab.call('wait.ready', { selector: '.late', timeout: 150 })).rejects.toThrow(/page_timeout.*\.late/);
  const waiting = tab.call('wait.ready', { selector: '.late' });
  await tab.evaluate(`location = '${web.page('<p class="late">Here')}'`);
  expect(await waiting).toMatchObject({ state: 'ready' });
});

test("page.fetch rides the page's login, and opens a tab only for as long as it needs one", async ({
  open,
  web,
  world,
}) => {
  const requests: unknown[] = [];
  const bytes = Buffer.from([0x89, 0, 0xff, 1]);
  const feed = web.route('/feed', ({ headers }, response) => {
    requests.push([headers.cookie, headers['csrf-token'], headers['x-kind']]);
    response.setHeader('content-type', 'text/plain; charset=iso-8859-1').end(Buffer.from('café', 'latin1'));
  });
  web.route('/blob', (_, response) => response.end(bytes));
  const tab = await open(`<script>document.cookie = 'JSESSIONID=ajax1; path=/; max-age=60'</script>`);
  expect((await tab.surf('page.fetch /feed --header "X-Kind: a b" --csrf')).stdout).toBe('café\n');
  await expect(tab.call('page.fetch', { url: '/blob' })).rejects.toThrow('not text');
  web.route('/cut', (_, response) => {
    response.writeHead(200, { 'content-type': 'application/json', 'content-length': 100 });
    response.write('{', () => response.destroy());
  });
  await expect(tab.call('page.fetch', { url: '/cut' })).rejects.toThrow('[fetch_failed]');
  await tab.surf('page.fetch /blob --out blob.bin');
  expect(readFileSync(join(world.folder, 'blob.bin'))).toEqual(bytes);
  await expect(tab.call('page.fetch', { url: web.elsewhere(feed), csrf: true })).rejects.toThrow('own origin');

  const before = (await world.person.tabs()).length;
  expect(await world.call('page.fetch', { url: feed, tab: 'no such tab' })).toMatchObject({
    text: 'café',
    status: 200,
  });
  await expect.poll(async () => (await world.person.tabs()).length).toBe(before);
  expect(requests).toEqual([
    ['JSESSIONID=ajax1', 'ajax1', 'a b'],
    ['JSESSIONID=ajax1', undefined, undefined],
  ]);
});

test('a miss or an ambiguous match fails with the cause, and acts on nothing', async ({ open }) => {
  const tab = await open(`<button onclick="log(1)">Save draft</button><button onclick="log(2)">Save copy</button>`);
  await expect(tab.call('locate.role', { role: 'button', name: 'Save', action: 'click' })).rejects.toThrow(
    /ambiguous_element.*"Save draft".*"Save copy"/,
  );
  await expect(tab.call('locate.text', { text: 'save draft', exact: true, action: 'click' })).rejects.toThrow(
    'element_not_found',
  );
  for (const command of ['read', 'page.html', 'measure', 'screenshot']) {
    await expect(tab.call(command, { selector: '#none' })).rejects.toThrow('element_not_found');
    await expect(tab.call(command, { selector: '<<' })).rejects.toThrow('bad_usage');
  }
  expect(await tab.record()).toEqual([]);
});

test('F15: once the bound tab has gone, looking fails and never turns to the tab in front', async ({ world, web }) => {
  const session = 'looker';
  await world.call('go', { session, url: web.page('<h1>Mine</h1>') });
  const front = { targetId: await world.person.open(web.page('<h1>Theirs</h1>')) };
  const { text, url } = await world.call('read', { session });
  if (isFullRun) {
    world.signal('daemon', 'SIGKILL');
    world.signal('worker', 'SIGKILL');
  }
  expect(await world.call('read', { session })).toMatchObject({ text });
  expect(text).toContain('Mine');
  await world.person.close((await world.person.tabs()).find((tab) => tab.url === url)!);
  await expect.poll(async () => (await world.person.tabs()).some((tab) => tab.url === url)).toBe(false);
  for (const command of ['read', 'screenshot', 'perceive'])
    await expect(world.call(command, { session })).rejects.toThrow('tab_gone');
  await world.person.close(front);
});

describe("the manuals' examples", () => {
  const rows: Example[] = [
    ['page.read', says(/heading "Shop" \[e\d+\] \[level=1\][^]*text "An Error/, 'Far down')],
    ['snapshot --interactive --max-nodes 80', says('link "Far down"', 'text "')],
    ['find "login"', says(/\[e\d+\] paragraph: .*login/)],
    ['locate.role button --name "Submit" --action click', logged('submit')],
    ['locate.label "Username" --action fill --value "john"', logged('john')],
    ['page.read --all', says('link "Far down"', 'Secret menu')],
    ['page.read --include-hidden', says(/button "Secret menu" \[e\d+\] \[hidden\]/)],
    ['page.read --no-text', says('button "Submit"', 'text "')],
    ['page.read --ref {#artifact}', says('link "Help"', 'Submit')],
    ['page.read --depth 3', says('button "Submit"')],
    ['page.read --depth 1', says(/main \[e\d+\] … \d+ inside/, 'Submit')],
    ['page.read --compact', says(/^link "Help" \[e\d+\]$/m, /^ /m)],
    ['page.read --max-bytes 200', says(/--offset \d+/, 'Accept')],
    ['page.read --summary', says(/Headings:\n {2}heading "Shop"[^]*form "Account": 3 textbox, 1 button/, /\[e\d/)],
    ['read --filter all', says(/paragraph \[e\d+\][^]*Far down/)],
    ['read --skeleton', says(/form "Account" \[e\d+\] … 4 inside/)],
    ['read "#artifact" --href --compact', says('href="/help"')],
    ['page.text', says(/^Shop\n/, 'button')],
    ['read @{#artifact} --diff', says(/no earlier read[^]*link "Help"/)],
    ['text', says('Far down')],
    ['text --format html', says(/^<!DOCTYPE html>\n<html>/)],
    ['get-dom --selector "main" --max-chars 4000', says(/^<main>/)],
    ['page.html --strip-scripts', says('</html>', /<script|onclick/)],
    ['page.html --selector "#artifact" --strip-scripts', says(/^<div id="artifact".*<\/div>\n$/s)],
    [
      'page.save --output page.html',
      (_, { stdout }) => expect(readFileSync(/\/\S+/.exec(stdout)![0], 'utf8')).toContain('<script>'),
    ],
    [
      'page.save --selector "#artifact" --strip-scripts --output page.html',
      (_, { stdout }) => expect(readFileSync(/\/\S+/.exec(stdout)![0], 'utf8')).toMatch(/^<div/),
    ],
    ['page.state', says(/Loading: no\nModals: none[^]*Scroll: 0 of \d+/)],
    [
      'page.readiness --json',
      (_, { json }) => expect(json).toMatchObject({ state: 'login', evidence: ['a password field is shown'] }),
    ],
    ['wait.ready --selector ".results"', says(/^ready/)],
    ['wait.ready --accept login --json', (_, { json }) => expect(json.state).toBe('login')],
    ['wait.ready --url-prefix "{origin}/" --empty-text "No results" --accept login,error', says(/^login/)],
    ['locate.role textbox --name "Email" --action fill --value "a@example.com"', logged('a@example.com')],
    ['locate.role link --all', says(/^link "Sign In".*\nlink "Help".*\nlink "Far down".*\n$/)],
    ['locate.text "Sign In" --action click', logged('sign in')],
    ['locate.text "Accept" --exact --action click', logged('accept')],
    ['locate.text "Accept all" --action hover', logged('hover')],
    ['locate.text "occurred" --action text', says(/^An Error occurred at login; no error since.\n$/)],
    ['locate.label "Password" --action fill --value "secret"', logged('secret')],
    ['search "login"', says('at login;')],
    ['search "Error" --case-sensitive', says(/^[^\n]*\n$/)],
    ['search "e" --limit 5', says(/^(\[.*\n){5}… \d+ more: raise --limit.\n$/)],
    ['element.styles {#artifact}', says(/200 × 60 at [^]*backgroundColor: rgb\(255, 0, 0\)/)],
    ['element.styles ".card"', says('padding: 0px')],
    [
      'measure ".card"',
      (_, { json }) => expect(json.elements).toMatchObject([{ rect: { width: 200 }, styles: { textAlign: 'start' } }]),
    ],
  ];
  examples(SHOP, isFullRun ? rows : rows.slice(0, 5));
});
