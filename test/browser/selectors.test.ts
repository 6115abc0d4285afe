import { expect } from 'vitest';
import { test } from './support.ts';

const PEOPLE = `<table onclick="log(event.target.closest('tr').id)">
  <tr id="ada"><td>Ada</td><td><button>Delete</button></td></tr>
  <tr id="bob"><td>Bob</td><td><button>Delete</button></td></tr></table>
  <div><h2>Tea</h2><p><a href="#">Buy</a></p></div><div><h2>Rice</h2><p><a href="#">Buy</a></p></div>`;

test("Playwright's selectors name an element, also under a strict content security policy", async ({ open, web }) => {
  const policy = `<meta http-equiv="Content-Security-Policy" content="script-src 'unsafe-inline'">`;
  const frame = web.elsewhere(web.page(`<button onclick="textContent = 'Paid'">Pay</button>`));
  const tab =
    await open(`${policy}${PEOPLE}<x-card id="card"></x-card><p>Home >> Shop</p><iframe src="${frame}"></iframe>
    <script>card.attachShadow({ mode: 'open' }).innerHTML = '<label>Name <input></label>'</script>`);
  const bobs = [
    'tr:has-text("Bob") button',
    ':is(tr:has-text("Bob"), nav) button',
    'role=row[name=/Bob/] >> role=button[name="Delete"]',
    'text="Delete" >> nth=1',
    '//tr[td="Bob"]//button',
    '/html/body/table/tbody/tr[2]/td[2]/button',
  ];
  for (const target of bobs) await tab.call('click', { target, diff: false });
  expect(await tab.record()).toEqual(bobs.map(() => 'bob'));

  await tab.call('fill', { target: 'x-card input', value: 'Ada' });
  expect((await tab.call('read', { target: 'role=textbox[name="Name"]' })).text).toContain('value="Ada"');
  expect((await tab.call('page.text', { target: 'text=Home >> Shop' })).text).toBe('Home >> Shop');
  expect((await tab.call('page.markdown', { selector: 'role=heading' })).text).toBe('## Tea\n\n## Rice');
  expect(await tab.call('page.readiness', { selector: 'h2:text("Rice")' })).toMatchObject({ state: 'ready' });
  const paid = await tab.call('click', { target: 'iframe >> internal:control=enter-frame >> role=button' });
  expect(paid.changes).toContain('+ "Paid"');

  const late = tab.call('wait.element', { target: 'role=alert' });
  await tab.evaluate(`document.body.insertAdjacentHTML('beforeend', '<p role="alert">Late</p>')`);
  await late;
  await expect(tab.call('page.text', { target: 'text="Del"' })).rejects.toThrow('[element_not_found]');
  for (const target of ['role=button[nam="x"]', '//tr[', 'rol=button', 'tr >> ', 'aria-ref=e1'])
    await expect(tab.call('click', { target }), target).rejects.toThrow('[bad_usage]');
});

test('ambiguous matches are listed with the text of their row or card', async ({ open }) => {
  const tab = await open(PEOPLE);
  const rows = /e\d+ button "Delete" in "Ada Delete", e\d+ button "Delete" in "Bob Delete"/;
  await expect(tab.call('click', { target: 'role=button' })).rejects.toThrow(rows);
  await expect(tab.call('locate.role', { role: 'button', action: 'click' })).rejects.toThrow(rows);
  await expect(tab.call('click', { target: 'text=Buy' })).rejects.toThrow(/in "Tea Buy".*in "Rice Buy"/);
  expect(await tab.record()).toEqual([]);
});

test('check and uncheck click only when they must, and fail if the page does not follow', async ({ open }) => {
  const tab = await open(`<body onclick="log(event.target.id)"><input id="box" type="checkbox" aria-label="Agree">
    <input id="some" type="checkbox"><input id="dot" type="radio"><button id="send">Send</button>
    <input id="stuck" type="checkbox" onclick="return false">
    <input id="redrawn" type="checkbox" aria-label="Share" onclick="outerHTML = outerHTML">
    <div id="dark" role="switch" aria-checked="true" onclick="ariaChecked = 'false'">Dark</div>
    <script>some.indeterminate = true</script>`);
  expect((await tab.surf('check #box')).stdout).toMatch(/^succeeded: Checked checkbox "Agree"/);
  expect((await tab.call('check', { target: '#box' })).changes).toEqual(['~ checkbox "Agree" was checked already']);
  for (const target of ['#box', '#some', '#dark']) await tab.call('uncheck', { target });
  await tab.call('check', { target: '#dot' });
  await expect(tab.call('uncheck', { target: '#dot' })).rejects.toThrow('only by checking another');
  await expect(tab.call('check', { target: '#send' })).rejects.toThrow('is not a checkbox');
  expect(await tab.record()).toEqual(['box', 'box', 'some', 'some', 'dark', 'dot']);
  expect(await tab.evaluate('[box.checked, some.checked, dot.checked]')).toEqual([false, false, true]);
  for (const target of ['#stuck', '#redrawn'])
    await expect(tab.call('check', { target, timeout: 1000 })).rejects.toThrow('the page has not checked it');
});

test("an action's report has no class names", async ({ open }) => {
  const tab = await open(`<div class="css-1a2b" onclick="className += ' is-open'">Menu</div>`);
  expect((await tab.surf('click text=Menu')).stdout).toBe(
    'succeeded: Clicked div "Menu".\n~ div "Menu" is styled differently\n',
  );
});
