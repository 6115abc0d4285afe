import { expect } from 'vitest';
import { test } from '../browser/support.ts';
import { filesHolding } from '../support/stored-files.ts';
import { COOKIE, handsOn, linesOf, openShop, savedOperation, succeed, the } from './support.ts';

test('a search by refs replays on a fresh load, and its request becomes a client', async ({ world, web, open }) => {
  const shop = openShop(web, '/search');
  const tab = await open(shop.url);
  await tab.call('playbook.record', { action: 'start', name: 'shop', op: 'find', network: true });
  const refOf = async (selector: string) => (await tab.call('element.ref', { selector })).ref;
  await tab.call('type', { ref: await refOf('#item'), text: 'oolong' });
  await tab.call('click', { ref: await refOf('button:first-of-type') });
  await expect.poll(() => tab.evaluate(`${the('#out')}.textContent`)).toContain('green oolong');
  const { record } = await tab.call('playbook.record', { action: 'stop', read: true });
  await succeed(world, ['pb', 'save', '--from-record', record.id]);

  expect(linesOf(savedOperation(world, 'shop', 'find'))).toEqual([
    `go ${shop.url}`,
    'type role=textbox[name="Product"] %{product}',
    'click role=button[name="Find"]',
    'page.text',
  ]);
  const found = await succeed(world, ['use', 'shop', 'find', '--product', 'a&b', '--tab-id', tab.id]);
  expect(found.output.items[0]).toEqual({ name: 'green a&b' });

  await succeed(world, ['pb', 'client', 'derive', 'shop', '--op', 'find', '--out', 'client']);
  const verify = ['pb', 'client', 'verify', 'client', '--live', '--arg', 'product=mate'];
  await succeed(world, verify, { env: { SHOP_COOKIE: `sid=${COOKIE}` } });
  expect(shop.searches).toEqual(['oolong', 'a&b', 'mate']);
  const folders = [world.paths.records, `${world.paths.home}/playbooks`, `${world.folder}/client`];
  expect(filesHolding([COOKIE, 'oolong'], ...folders)).toEqual([]);
});

test("a person's order replays with an argument for each field, and no password is kept", async ({
  world,
  web,
  open,
}) => {
  const shop = openShop(web, '/order');
  const tab = await open(shop.url);
  const hands = handsOn(world, tab);
  const start = { action: 'start', name: 'shop', op: 'order', watch: true, network: true, include_input_values: true };
  await tab.call('playbook.record', start);
  for (const [id, words] of Object.entries({ item: 'tea', note: '%{x}', code: 'hunter two' })) {
    await hands.click(the(`#${id}`));
    await hands.type(words);
  }
  await hands.click(the('button:last-of-type'));
  await expect.poll(() => shop.orders).toHaveLength(1);
  const { record } = await tab.call('playbook.record', { action: 'stop' });
  const saved = await succeed(world, ['pb', 'save', '--from-record', record.id]);

  expect(saved.usage).toBe('surf use shop order [--product …] [--note …] --card_pin … --write');
  await succeed(world, [
    'use',
    'shop',
    'order',
    '--product',
    'mate',
    '--card-pin',
    'other 1',
    '--write',
    '--tab-id',
    tab.id,
  ]);
  expect(shop.orders[1]).toEqual({ item: 'mate', note: '%{x}', p: 'other 1' });
  expect(filesHolding([COOKIE, 'hunter two', 'other 1'], world.paths.home)).toEqual([]);
});

test('a replay stops where the site refuses a request, and is not sent again', async ({ world, web, open }) => {
  const shop = openShop(web, '/refused');
  const tab = await open(shop.url);
  await tab.call('playbook.record', { action: 'start', name: 'shop', op: 'twice' });
  for (const target of ['text=Order', 'text=Find']) await tab.call('click', { target });
  const { record } = await tab.call('playbook.record', { action: 'stop' });
  await succeed(world, ['pb', 'save', '--from-record', record.id]);
  await expect.poll(() => [shop.orders.length, shop.searches.length]).toEqual([1, 1]);

  let refused = 0;
  web.route('/refused/api/orders', (_, response) => response.writeHead(500).end(`${++refused}`));
  const { code, stdout, stderr } = await tab.surf('use shop twice --write');
  expect(stdout + stderr).toContain('status 500');
  expect([code, refused, shop.searches.length]).toEqual([4, 1, 1]);
});
