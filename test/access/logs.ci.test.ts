import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import glob from 'fast-glob';
import { expect } from 'vitest';
import { openTab } from '../browser/support.ts';
import { serve } from '../http/support.ts';
import { handsOn } from '../playbooks/support.ts';
import { isFullRun } from '../support/fixtures.ts';
import { policyTest, redirect } from './support.ts';

const test = policyTest();

const ATTACHMENT = { 'content-disposition': 'attachment; filename=private.txt' };

test('what a person does at a denied origin is in no log, download or recording', async ({ world, web, obey }) => {
  const asked: string[] = [];
  web.route('/private-data', ({ url }, response) => response.end(String(asked.push(url!))));
  web.route('/private-file', ({ url }, response) => response.writeHead(200, ATTACHMENT).end(String(asked.push(url!))));
  const bank = web.elsewhere(
    web.page(
      `<script>console.log('private words'); fetch('${web.origin}/private-data', { mode: 'no-cors' })</script>
      <a id=private href="/private-file">Get the private file</a>`,
      '/private-page',
    ),
  );
  const shop = web.page(`<script>console.log('Shop')</script>`);
  const tab = await openTab(world, shop);
  const hands = handsOn(world, tab);
  obey({ deniedOrigins: ['elsewhere.test'] });
  await tab.call('playbook.record', { action: 'start', name: 'shop', op: 'buy', network: true, watch: true });

  await hands.goTo(bank);
  await hands.click(`document.querySelector('#private')`);
  await expect.poll(() => asked).toHaveLength(2);
  const { record } = await tab.call('playbook.record', { action: 'stop' });
  await hands.goTo(`${shop}?again`);

  await expect.poll(() => tab.call('network').then(JSON.stringify, String)).toContain('?again');
  const shown = [await tab.call('wait.download', { timeout: 300 }).catch(String)];
  for (const command of ['network', 'network.origins', 'console']) shown.push(await tab.call(command));
  // The recording's copy of the policy names the origin that it denies.
  const files = glob.sync(['**', '!policies.json'], { cwd: join(world.paths.records, record.id), absolute: true });
  const recorded = files.map((file) => readFileSync(file, 'utf8')).join();
  expect(JSON.stringify(shown)).toContain('Shop');
  expect(recorded).toContain('the policy refuses');
  expect(recorded).not.toMatch(/\?again|cut off/);
  expect(JSON.stringify(shown) + recorded).not.toMatch(/private|elsewhere/);

  obey({});
  expect(JSON.stringify(await tab.call('console'))).toContain('private words');
  await expect(tab.call('wait.download')).resolves.toBeDefined();
  await world.person.close(tab);
});

test.runIf(isFullRun)('a recording keeps its --policy through a restart', async ({ world, web }) => {
  const tab = await openTab(world, web.page('Shop'));
  const policy = join(world.folder, 'own-policy.json');
  writeFileSync(policy, '{"deniedOrigins": ["elsewhere.test"]}');
  await tab.surf(['pb', 'record', 'start', 'shop', '--op', 'look', '--network', '--watch', '--policy', policy]);
  const { id } = (await tab.call('playbook.record', { action: 'status' })).record;
  const recorded = () =>
    glob
      .sync('*.jsonl', { cwd: join(world.paths.records, id), absolute: true })
      .map((file) => readFileSync(file, 'utf8'))
      .join();

  await world.surf(['down']);
  await world.surf(['up']);
  await expect.poll(() => recorded().match(/"attached"/g)).toHaveLength(2);
  await handsOn(world, tab).goTo(web.elsewhere(web.page('Balance', '/private-page')));
  await tab.call('playbook.record', { action: 'stop' });

  expect(recorded()).toContain('the policy refuses');
  expect(recorded()).not.toMatch(/private|elsewhere/);
});

test.runIf(isFullRun)('no download or PDF comes from a denied origin', async ({ world, web, denied, obey }) => {
  const framed = await openTab(world, web.page(`<iframe src="${denied.origin}/framed"></iframe>`));
  await expect.poll(() => denied.requests).toEqual(['/framed']);
  const tab = await openTab(world, web.page(`<a download href="${redirect(web, '/away', denied.origin)}">Get</a>`));
  obey({ deniedOrigins: [denied.origin] });

  await expect(framed.call('page.pdf', { output: join(world.folder, 'a.pdf') })).rejects.toThrow('[policy_denied]');
  await expect(framed.call('semantic.find', { query: 'balance' })).rejects.toThrow('[policy_denied]');
  await expect(tab.call('click', { target: 'a', output: join(world.folder, 'got'), timeout: 3000 })).rejects.toThrow(
    /policy_denied|download_failed|page_timeout/,
  );
  expect(denied.requests).toEqual(['/framed']);
});

test("a policy that limits origins hides the desktop's window titles", async ({ world, obey }) => {
  const noSession = { PATH: '', DBUS_SESSION_BUS_ADDRESS: `unix:path=${world.folder}/none` };
  const { json: spaces } = await world.surf(['kde.spaces', '--no-helper'], { env: noSession });
  const windows = [{ x11_window_id: '0x1', desktop_index: 0, wm_class: 'chrome', title: 'Balance' }];
  const helper = await serve((_, response) => response.end(JSON.stringify({ ...spaces, windows })));
  const env = { ...noSession, SURF_KDE_HELPER_URL: `http://127.0.0.1:${helper.port}/token` };
  const title = async () => (await world.surf(['kde.spaces'], { env })).json.windows[0].title;

  const before = await title();
  obey({ deniedOrigins: ['bank.example'] });

  expect([before, await title()]).toEqual(['Balance', '']);
  await helper.close();
});
