import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../browser/support.ts';
import { filesHolding } from '../support/stored-files.ts';
import { COOKIE, linesOf, openShop, savedOperation, succeed } from './support.ts';

test("the examples of surf-cli's manual run, in its order", async ({ world, web }) => {
  const shop = openShop(web, '/shop');
  const surf = (line: string) => succeed(world, line.split(' '));
  await world.call('go', { url: shop.url });
  await world.call('read');
  await world.call('page.text');
  await world.call('page.text');

  expect((await surf('pb suggest --since 1h')).commands[0]).toEqual({ command: 'page.text', count: 2 });
  expect(await surf('pb save example --op read --from-recent 1h')).toMatchObject({ effect: 'read', scope: 'user' });
  expect(linesOf(savedOperation(world, 'example', 'read'))).toEqual([`go ${shop.url}`, 'page.text']);

  const { id } = (await surf('pb record start example --op read --network --watch')).record;
  await world.call('go', { url: `${shop.url}?all` });
  await world.call('wait.text', { text: 'green everything' });
  await succeed(world, ['pb', 'record', 'mark', 'loaded results']);
  const { record, draft } = await surf('pb record stop --draft');
  const [request] = record.requests;
  expect(draft.operation).toMatchObject({ effect: 'read', request: { url: `${shop.url}api/search?q=everything` } });
  expect(JSON.stringify(draft.operation.steps)).toContain('loaded results');

  await surf(`pb save --from-record ${id}`);
  expect(await surf(`pb trace export --from-record ${id} --har ./trace.har`)).toMatchObject({ format: 'har' });
  const { entries } = JSON.parse(readFileSync(join(world.folder, 'trace.har'), 'utf8')).log;
  expect(entries.map((entry: any) => entry.request.url)).toContain(request.url);
  await surf('pb export example --out ./example-playbook');
  await surf('pb import ./example-playbook');

  for (const line of [
    `derive example --op read --from-record ${id} --request-id ${request.id}`,
    'export example --op read',
  ]) {
    const { manifest } = await surf(`pb client ${line} --out ./client`);
    expect(manifest).toMatchObject({ endpoint: { url: request.url }, authInputs: [{ env: 'EXAMPLE_COOKIE' }] });
    expect(await surf('pb client verify ./client')).toMatchObject({ valid: true });
  }
  expect(shop.searches).toEqual(['everything']);
  expect(filesHolding([COOKIE], world.paths.home, join(world.folder, 'client'))).toEqual([]);
  expect(readFileSync(join(world.folder, 'trace.har'), 'utf8')).not.toContain(COOKIE);
});
