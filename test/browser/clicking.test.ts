import { text as textOf } from 'node:stream/consumers';
import { expect } from 'vitest';
import { canShowWindows, startDesktop } from '../support/desktop.ts';
import { isFullRun } from '../support/fixtures.ts';
import type { World } from '../support/world.ts';
import { test, type Tab, type Web } from './support.ts';

/** A page with each way to open a tab. Each new tab reports how it was asked for, and whether it has an opener. */
function openers(web: Web) {
  const opened: string[] = [];
  web.route(
    '/report',
    (request, response) => void textOf(request).then((body) => response.end(`${opened.push(body)}`)),
  );
  web.route('/new', (request, response) => {
    void textOf(request).then((body) => {
      const asked = `${request.url!.slice('/new?'.length)}${body && ` ${body}`}`;
      response.setHeader('content-type', 'text/html');
      response.end(
        `<script>fetch('/report', { method: 'POST', body: '${asked}' + (opener ? ' with opener' : '') })</script>`,
      );
    });
  });
  const url = web.page(`<script>
      for (const type of ['click', 'mouseup', 'keydown'])
        addEventListener(type, (event) => (event.ctrlKey || event.metaKey || event.getModifierState('Control')) && log('Ctrl'), true);
    </script>
    <a id="inline" target="_blank" href="/new?inline" onclick="log(event.isTrusted); return false">Inline</a>
    <a id="signed" target="_blank" href="/new?unsigned" onmousedown="href = '/new?signed'"><b>Signed</b></a>
    <a id="opener" target="_BLANK" rel="opener" href="/new?opener" onclick="event.stopPropagation()">Opener</a>
    <a id="named" target="help" href="/new?named" onclick="event.stopImmediatePropagation()">Named</a>
    <a id="script" href="#" onclick="window.open('/new?script'); return false">Script</a>
    <button id="button" onclick="log(!!window.open('/new?button', '', 'width=300'))">Button</button>
    <form action="/new?form" method="post" target="_blank" onsubmit="log('submit')">
      <input id="field" name="q"><button id="send" name="by" value="send">Send</button></form>
    <form action="/new?bare" method="post" target="_blank" rel="opener"><input id="bare" name="q"></form>
    <a id="framed" target="side" href="${web.page('Beside')}">Framed</a><iframe name="side"></iframe>
    <a id="hash" href="#" onclick="log('hash')">Hash</a>`);
  return { url, opened };
}

async function opensEachTab(world: World, tab: Pick<Tab, 'call'>, opened: string[]): Promise<void> {
  const rows: [command: string, input: object, report?: string][] = [
    ['click', { target: '#inline' }],
    ['click', { target: '#signed' }, 'signed'],
    ['click', { target: '#opener' }, 'opener with opener'],
    ['click', { target: '#named' }, 'named with opener'],
    ['click', { target: '#script' }, 'script with opener'],
    ['click', { target: '#button' }, 'button with opener'],
    ['click', { target: '#send' }, 'form q=&by=send'],
    ['type', { target: '#field', text: 'x', submit: true }, 'form q=x&by=send'],
    ['type', { target: '#bare', text: 'y\n' }, 'bare q=y with opener'],
    ['key', { target: '#opener', key: 'Enter' }, 'opener with opener'],
    ['click', { target: '#framed' }],
    ['click', { target: '#hash' }],
  ];
  for (const [command, input, report] of rows) {
    await tab.call(command, { ...input, diff: false });
    await expect.poll(() => [input, opened]).toEqual([input, report ? [report] : []]);
    opened.length = 0;
    const active = (await world.call('tab.list')).filter(({ url, active }: any) => active && url.includes('/new?'));
    expect([input, active]).toEqual([input, []]);
  }
  const code = `[record, side.document.body.innerText, location.href.at(-1), document.querySelector('[accesskey]')]`;
  await expect
    .poll(() => tab.call('js', { code }))
    .toMatchObject({ value: [[true, true, 'submit', 'submit', 'hash'], 'Beside', '#', null] });
  const tabs = (await world.person.tabs()).filter(({ url }) => url.includes('/new?'));
  expect(tabs).toHaveLength(rows.filter(([, , report]) => report).length);
  for (const one of tabs) await world.person.close(one);
}

test('a page sees a plain click, and the tab that it opens stays in the background', async ({ open, web, world }) => {
  const { url, opened } = openers(web);
  const tab = await open(url);
  await opensEachTab(world, tab, opened);
  const isRestored = `String(Object.getOwnPropertyDescriptor(MouseEvent.prototype, 'ctrlKey').get).includes('[native')`;
  await expect.poll(() => tab.evaluate(isRestored)).toBe(true);
});

test.runIf(isFullRun)(
  'a tab that a page opens in front after a request is put behind',
  async ({ open, web, world }) => {
    const url = web.page('Late');
    const tab = await open(
      `<button onclick="fetch('/').then(() => this.append(!!window.open('${url}')))">Late</button>`,
    );
    await tab.call('click', { target: 'button', settle: 20_000 });
    await expect.poll(() => world.call('tab.list', { match: url })).toMatchObject([{ active: false }]);
    await world.call('tab.close', { id: url });
  },
);

test.runIf(isFullRun && canShowWindows)(
  "so it does in a window's front tab, where a key clicks",
  async ({ ownWorld, web }) => {
    const world = await ownWorld({ xDisplay: (await startDesktop()).display });
    const { url, opened } = openers(web);
    const { tab_id } = await world.call('window.new', { url });
    await world.call('wait.load', { tab_id });
    await opensEachTab(world, { call: (name, input) => world.call(name, { tab_id, ...input }) }, opened);
  },
);

const SAME_TAB: [name: string, html: string, asked: string][] = [
  [
    'submits and is disabled',
    `<form><button name="by" onclick="form.submit(); disabled = true">Go</button></form>`,
    '?',
  ],
  [
    'becomes a submit button',
    `<form><button type="button" name="by" onclick="type = 'submit'">Go</button></form>`,
    '?by=',
  ],
  ['sets the address', `<button onclick="location = '?set'">Go</button>`, '?set'],
  ['opens its own window', `<button onclick="window.open('?own', '_self')">Go</button>`, '?own'],
  ['clicks a link', `<button onclick="link.click()">Go</button><a id="link" href="?link"></a>`, '?link'],
  ['labels a submit button', `<form><label for="by">Go</label><input id="by" type="submit"></form>`, '?'],
  ['is a link with a handler', `<a href="?link" onclick="log(1)">Go</a>`, '?link'],
  ['is a drawn link', `<svg><a href="?drawn" onclick="log(1)"><text y="20">Go</text></a></svg>`, '?drawn'],
];

test.for(isFullRun ? SAME_TAB : SAME_TAB.slice(0, 2))(
  'a control that %s loads one page, in its own tab',
  async ([name, html, asked], { open, web }) => {
    const requests: string[] = [];
    const url = web.route(`/${name.replaceAll(' ', '-')}`, (request, response) => {
      const query = /\?.*/.exec(request.url!)?.[0];
      if (query) requests.push(query);
      response.setHeader('content-type', 'text/html').end(query ? 'Arrived' : `<script>log = () => {}</script>${html}`);
    });
    const tab = await open(url);
    await tab.call('click', { target: 'text=Go', diff: false });
    await tab.call('wait.text', { text: 'Arrived' });
    expect(requests).toEqual([asked]);
  },
);

const PAY = `<button style="margin:40px 0 0 150px" onclick="top.postMessage('paid', '*')">Pay</button>`;
const bar = (css: string): string => `<div id="bar" style="position:fixed;z-index:1;background:#eee;${css}"></div>`;
const HEADER = bar('inset:0 0 auto;height:120px');

const FRAMES: [name: string, around: string, style: string, isNested?: boolean][] = [
  ['under a header, inside another', HEADER, '', true],
  ['turned and zoomed', '', 'transform:rotate(25deg) scale(1.4,.8);zoom:1.5;border:7px solid;padding:5px'],
  ['under a header', HEADER, ''],
  ['under a header that covers the middle', bar('inset:0 0 auto;height:70vh'), ''],
  ['under a footer', bar('inset:auto 0 0;height:70vh'), 'margin-top:400px'],
  ['mirrored', '', 'scale:-1 1;rotate:90deg;margin:200px'],
];

test.for(isFullRun ? FRAMES : FRAMES.slice(0, 2))(
  "a button is clicked in another site's frame that is %s",
  async ([, around, style, isNested], { open, web }) => {
    const inner = `<iframe style="${style}" src="${web.elsewhere(web.page(PAY))}"></iframe>`;
    const frame = isNested ? `<iframe width="400" height="200" src="${web.page(inner)}"></iframe>` : inner;
    const tab = await open(`<script>onmessage = ({ data }) => log(data)</script>
      <body style="margin:0;padding:1500px 100px 2500px">${around}${frame}`);
    await tab.call('scroll', { amount: 1480, diff: false });
    await tab.call('frame.switch', { index: isNested ? 1 : 0 });
    await tab.call('click', { target: 'button', diff: false });
    await expect.poll(tab.record).toEqual(['paid']);
    if (!isNested) return;

    await tab.evaluate(`document.body.insertAdjacentHTML('beforeend', '${bar('inset:0').replace('bar', 'veil')}')`);
    await expect(tab.call('click', { target: 'button' })).rejects.toThrow(/element_covered.*div#veil/);
    expect(await tab.record()).toEqual(['paid']);
  },
);

test("a button is clicked in another site's frame that has never been on screen", async ({ open, web }) => {
  const tab = await open(`<script>onmessage = ({ data }) => log(data)</script>
    <iframe style="margin-top:3000px" src="${web.elsewhere(web.page(PAY))}"></iframe>`);
  await tab.call('click', { target: 'iframe >> internal:control=enter-frame >> button', diff: false });
  await expect.poll(tab.record).toEqual(['paid']);
});
