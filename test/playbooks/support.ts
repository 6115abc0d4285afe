import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import type { Tab, Web } from '../browser/support.ts';
import type { RunOptions } from '../support/cli.ts';
import type { World } from '../support/world.ts';

/** Runs a command that must succeed, and gives its JSON. */
export async function succeed(world: World, args: (string | number)[], options?: RunOptions): Promise<any> {
  const result = await world.surf([...args.map(String), '--json'], options);
  expect(result.code, result.stdout + result.stderr).toBe(0);
  return result.json;
}

export const savedOperation = (world: World, playbook: string, op: string): any =>
  JSON.parse(readFileSync(join(world.paths.home, 'playbooks', playbook, 'playbook.json'), 'utf8')).ops[op];

/** Each step as `tool target value`, without the closing wait. */
export const linesOf = ({ steps }: { steps: { tool?: string; args?: object }[] }): string[] =>
  steps.flatMap(({ tool, args = {} }) =>
    !tool || tool === 'wait.network' ? [] : [tool, ...Object.values(args)].join(' '),
  );

/** A person's mouse and keyboard in a tab. The input is the browser's own, and does not pass through surf. */
export function handsOn(world: World, tab: Pick<Tab, 'targetId' | 'evaluate'>) {
  const send = (method: string, params: object) => world.person.send(tab, method as never, params as never);
  async function clickAt(x: number, y: number): Promise<void> {
    for (const type of ['mouseMoved', 'mousePressed', 'mouseReleased'])
      await send('Input.dispatchMouseEvent', {
        type,
        x,
        y,
        button: type === 'mouseMoved' ? 'none' : 'left',
        clickCount: 1,
      });
  }
  async function press(key: string, typed?: string, windowsVirtualKeyCode?: number): Promise<void> {
    await send('Input.dispatchKeyEvent', { type: 'keyDown', key, text: typed, windowsVirtualKeyCode });
    await send('Input.dispatchKeyEvent', { type: 'keyUp', key, windowsVirtualKeyCode });
  }
  return {
    clickAt,
    /** Clicks the element that an expression gives, once it is there and nothing covers it. */
    async click(element: string): Promise<void> {
      const middle = `(() => { const it = ${element}, box = it?.getBoundingClientRect(); if (!box) return;
        const at = [box.x + box.width / 2, box.y + box.height / 2];
        return it.contains(document.elementFromPoint(...at)) && at })()`;
      let at: [number, number] | undefined;
      await expect
        .poll(async () => (at = await tab.evaluate(middle).catch(() => undefined)), { timeout: 60_000 })
        .toBeTruthy();
      await clickAt(...at!);
    },
    async type(words: string): Promise<void> {
      for (const character of words) await press(character, character);
    },
    enter: () => press('Enter', '\r', 13),
    down: () => press('ArrowDown', undefined, 40),
    goTo: (url: string) => send('Page.navigate', { url }),
  };
}

export const the = (css: string): string => `document.querySelector(${JSON.stringify(css)})`;

export const COOKIE = 'c00kie5ecretValue99';

/** A shop with a search, a JSON API that wants its cookie, and orders. `shop` is what it was sent. */
export function openShop(web: Web, root: string) {
  const shop = {
    searches: [] as string[],
    orders: [] as any[],
    findLabel: 'Find',
    orderLabel: 'Order',
    url: '',
    status: 200,
    delayMs: 0,
  };
  shop.url = web.route(`${root}/`, (_, response) =>
    response.writeHead(200, { 'content-type': 'text/html', 'set-cookie': `sid=${COOKIE}` }).end(`<!doctype html>
      <label>Product <input id="item"></label> <label>Note <input id="note"></label>
      <label>Card PIN <input id="code" type="password"></label>
      <button onclick="search(item.value)">${shop.findLabel}</button>
      <button onclick="order()">${shop.orderLabel}</button> <p id="out"></p>
      <script>
        async function search(words) {
          const { items } = await (await fetch('api/search?q=' + encodeURIComponent(words))).json();
          out.textContent = items.map(({ name }) => name).join(', ');
        }
        async function order() {
          const body = JSON.stringify({ item: item.value, note: note.value, p: code.value });
          out.textContent = await (await fetch('api/orders', { method: 'POST', body })).text();
        }
        if (location.search) search('everything');
      </script>`),
  );
  web.route(`${root}/api/search`, (request, response) => {
    if (request.headers.cookie !== `sid=${COOKIE}`) return void response.writeHead(401).end();
    const words = new URL(request.url!, web.origin).searchParams.get('q')!;
    shop.searches.push(words);
    if (shop.status !== 200) return void response.writeHead(shop.status).end();
    const items = ['green', 'black', 'white', 'smoked'].map((kind) => ({ name: `${kind} ${words}` }));
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ items }));
  });
  web.route(`${root}/api/orders`, (request, response) => {
    void text(request)
      .then((body) => sleep(shop.delayMs, body))
      .then((body) => response.writeHead(shop.status).end(`Order ${shop.orders.push(JSON.parse(body))}`));
  });
  return shop;
}
