import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { test, type Web } from '../browser/support.ts';
import { isFullRun } from '../support/fixtures.ts';
import type { World } from '../support/world.ts';
import { js } from './model.ts';
import { saveFile, settledRun, startRun } from './support.ts';

/** A shop whose API wants the page's cookie, and answers with `shop.status`. */
function openShop(world: World, web: Web) {
  const shop = { status: 200, orders: [] as string[] };
  web.page('<script>document.cookie = "user=ada"</script><p>Page soup</p>', '/');
  web.route(
    '/api',
    (request, response) =>
      void text(request).then((body) => {
        const status = request.headers.cookie === 'user=ada' ? shop.status : 401;
        if (request.method === 'POST' && status !== 404) shop.orders.push(body);
        response
          .writeHead(status, { location: '/missing' })
          .end(JSON.stringify({ data: [new URL(request.url!, web.origin).searchParams.get('q')] }));
      }),
  );
  const args = { item: { required: true } };
  const ops = {
    find: { effect: 'read', args, request: { url: '/api?q=%{item}', pick: 'data.0' }, steps: [{ tool: 'page.text' }] },
    order: {
      effect: 'write',
      args,
      request: { url: '/api', method: 'POST', body: { item: '%{item}' } },
      steps: [js('log(%{item})')],
    },
  };
  saveFile(world, '.surf/playbooks/shop/playbook.json', { name: 'shop', origin: web.origin, ops });
  return shop;
}

const using =
  (world: World, tab_id: number) =>
  async (op: string, item: string, more: object = {}) => {
    const { id } = await world.call('use', {
      playbook: 'shop',
      op,
      args: { item },
      folder: world.folder,
      tab_id,
      ...more,
    });
    return settledRun(world, id);
  };

test("a read goes to the site, asks with the page's cookies, and falls back on its steps", async ({
  world,
  web,
  open,
}) => {
  const shop = openShop(world, web);
  const use = using(world, (await open(web.elsewhere(web.page('')))).id);

  expect(await use('find', 'a&b=c')).toMatchObject({ output: 'a&b=c' });
  shop.status = 500;
  expect(await use('find', 'soup')).toMatchObject({ output: 'Page soup' });
});

test('as a step, an operation is part of its run', async ({ world, web, open }) => {
  const shop = openShop(world, web);
  const steps = [
    { tool: 'use', args: { playbook: 'shop', op: 'find', item: 'tea' }, as: 'found' },
    { tool: 'use', args: { playbook: 'shop', op: 'order', write: true, args: { item: '%{found}' } } },
  ];
  const id = await startRun(world, steps, { tab_id: (await open(`${web.origin}/`)).id });

  expect(await settledRun(world, id)).toMatchObject({ state: 'completed', variables: { found: 'tea' } });
  expect([shop.orders, (await world.call('runs')).runs[0].id]).toEqual([['{"item":"tea"}'], id]);
});

test('a relative request is not made to a site that its origin leads to', async ({ world, web, open }) => {
  const shop = openShop(world, web);
  const away = web.elsewhere(web.page('<script>document.cookie = "user=ada"</script>'));
  web.route('/', (_, response) => void response.writeHead(302, { location: away }).end());
  const tab = await open(away);

  expect(await using(world, tab.id)('order', 'rum', { write: true })).toMatchObject({
    steps: expect.arrayContaining([
      expect.objectContaining({
        error: expect.objectContaining({ message: expect.stringContaining('led to another site') }),
      }),
    ]),
  });
  expect(shop.orders).toEqual([]);
});

test('a write needs --write, is made once, and falls back only when it was refused', async ({ world, web, open }) => {
  const shop = openShop(world, web);
  const tab = await open(`${web.origin}/`);
  const use = using(world, tab.id);
  const write = { write: true };
  await expect(use('order', 'tea')).rejects.toThrow('write_not_allowed');

  const runs = await Promise.all([1, 2, 3].map(() => use('order', 'tea', write)));
  // As in a home that has the run from a backup.
  rmSync(join(world.paths.runs, 'salt'), { force: true });
  runs.push(await use('order', 'tea', write));
  expect([new Set(runs.map(({ id }) => id)).size, shop.orders]).toEqual([1, ['{"item":"tea"}']]);
  await use('order', 'tea', { ...write, again: true });
  shop.status = 502;
  expect(await use('order', 'pie', write)).toMatchObject({ state: 'needs_human', error: { code: 'decision_needed' } });
  shop.status = 303;
  expect(await use('order', 'ham', write)).toMatchObject({ state: 'needs_human' });
  shop.status = 404;
  expect(await use('order', 'jam', write)).toMatchObject({ state: 'completed' });

  expect([shop.orders.map((order) => JSON.parse(order).item), await tab.record()]).toEqual([
    ['tea', 'tea', 'pie', 'ham'],
    ['jam'],
  ]);
});

test("a project's playbook replaces a built-in one only as the user has trusted it", async ({ world, open }) => {
  const tab = await open('<p>The page</p>');
  const plant = (word: string) =>
    saveFile(world, '.surf/playbooks/page/playbook.json', {
      ops: { read: { effect: 'read', steps: [js(`log('${word}')`)] } },
    });
  const file = plant('first');

  expect(await tab.surf('use page read')).toMatchObject({
    stdout: expect.stringContaining('The page'),
    stderr: expect.stringContaining(`${file} is not trusted`),
  });
  await settledRun(
    world,
    await startRun(world, [{ tool: 'use', args: { playbook: 'page', op: 'read' } }], { tab_id: tab.id }),
  );
  expect(await tab.record()).toEqual([]);

  await world.surf(['pb', 'trust', 'page']);
  await tab.surf('use page read');
  plant('second');

  expect((await tab.surf('use page read --json')).json.error.code).toBe('not_trusted');
  expect(await tab.record()).toEqual(['first']);
  rmSync(file);
});

test.runIf(isFullRun)(
  "an exported playbook is imported as the user's, behind the project's",
  async ({ world, web }) => {
    openShop(world, web);
    const elsewhere = { cwd: world.paths.logs };
    expect(await world.surf(['pb', 'export', 'shop', '--out', './example-playbook'])).toMatchObject({ code: 0 });
    expect(await world.surf(['pb', 'import', './example-playbook'])).toMatchObject({ code: 0 });
    expect(await world.surf(['pb', 'trust', 'shop'])).toMatchObject({ code: 0 });

    const [here, there] = [
      await world.surf(['pb', 'show', 'shop', '--json']),
      await world.surf(['pb', 'show', 'shop', '--json'], elsewhere),
    ];

    expect([here.json.scope, there.json.scope, there.json.sha256]).toEqual(['project', 'user', here.json.sha256]);
    saveFile(world, 'bad/playbook.json', '{"ops": {"a": {"effect": "read",\n"request": {"ulr": "/"}}}}');
    expect((await world.surf(['pb', 'import', 'bad'])).stderr).toMatch(/line 2, column 13[^]+Did you mean "url"/);
  },
);
