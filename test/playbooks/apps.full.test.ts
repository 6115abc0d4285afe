import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { openTab } from '../browser/support.ts';
import { test } from '../support/fixtures.ts';
import { shortTimes, type World } from '../support/world.ts';
import { startNodeRed, startVerdaccio, USERS } from './apps.ts';
import { filesHolding } from '../support/stored-files.ts';
import { handsOn, linesOf, savedOperation, succeed, the } from './support.ts';

const TIMEOUT_MS = 600_000;
const times = { ...shortTimes, SURF_PAGE_TIMEOUT_SECONDS: '60', SURF_FREEZE_SECONDS: '30' };

/** Saves a recording, and writes all that can be made of it to a folder. `path` names the request for its client. */
async function exportAll(world: World, { id, site, op, requests }: any, path: string): Promise<string> {
  const out = join(world.folder, 'out');
  mkdirSync(out);
  const request = requests.find(({ url }: { url: string }) => url.includes(path));
  for (const line of [
    `save --from-record ${id}`,
    `export ${site} --out out/playbook`,
    `trace export --from-record ${id} --har out/trace.har`,
    `client derive ${site} --op ${op} --request-id ${request.id} --out out/client`,
    'client verify out/client',
  ])
    await succeed(world, ['pb', ...line.split(' ')]);
  return out;
}

/** Runs an exported operation with another engine, in a browser that has never seen the app. */
async function replay(fresh: World, out: string, args: string[]): Promise<any> {
  await succeed(fresh, ['pb', 'import', join(out, 'playbook')]);
  return succeed(fresh, ['use', ...args, '--write']);
}

test(
  'Node-RED: a task done by commands replays in a fresh profile, and its client reads the result',
  { timeout: TIMEOUT_MS },
  async ({ ownWorld, onTestFinished }) => {
    const app = await startNodeRed();
    onTestFinished(() => app.stop());
    const resetFlows = () =>
      fetch(`${app.url}flows`, {
        method: 'POST',
        headers: { authorization: `Bearer ${app.token}`, 'content-type': 'application/json' },
        body: JSON.stringify([{ id: 'one', type: 'tab', label: 'Untitled' }]),
      });
    await resetFlows();
    const world = await ownWorld({ times });
    const tab = await openTab(world, app.url);
    /** As an agent does: it waits for an element, and then acts on its ref. */
    async function act(command: string, selector: string, input: object = {}): Promise<void> {
      await tab.call('element.find', { target: selector });
      await tab.call(command, { ...(await tab.call('element.ref', { selector })), ...input });
    }

    await tab.call('playbook.record', { action: 'start', name: 'node-red', op: 'rename', network: true });
    await act('type', '#node-dialog-login-username', { text: 'ada' });
    await act('type', '#node-dialog-login-password', { text: USERS.ada });
    await act('click', '#node-dialog-login-submit');
    await tab.call('wait.element', { selector: '#red-ui-workspace-tabs a' });
    await tab.call('wait.element', { selector: '#red-ui-loading-progress', gone: true });
    await act('click', '#red-ui-workspace-tabs a.red-ui-tab-label', { dbl: true });
    await act('fill', '#node-input-name', { value: 'Recorded flow' });
    await act('click', '#node-dialog-ok');
    await act('click', '#red-ui-header-button-deploy');
    await expect.poll(app.flowNames).toEqual(['Recorded flow']);
    const { record } = await tab.call('playbook.record', { action: 'stop' });
    const out = await exportAll(world, record, '/flows');
    expect(linesOf(savedOperation(world, 'node-red', 'rename'))).toContain(
      'type role=textbox[name="Password:"] %{password}',
    );

    await resetFlows();
    const fresh = await ownWorld({ times });
    await replay(fresh, out, [
      'node-red',
      'rename',
      '--username',
      'bob',
      '--password',
      USERS.bob,
      '--name',
      'Replayed flow',
    ]);
    await expect.poll(app.flowNames).toEqual(['Replayed flow']);
    expect(app.sessions().map(({ user }) => user)).toEqual(['ada', 'ada', 'bob']);

    const live = ['pb', 'client', 'verify', 'out/client', '--live'];
    expect((await world.surf(live)).stderr).toContain('Set NODE_RED_AUTHORIZATION');
    const { execution } = await succeed(world, live, { env: { NODE_RED_AUTHORIZATION: `Bearer ${app.token}` } });
    expect(execution.stdout).toContain('Replayed flow');
    const secrets = [...Object.values(USERS), ...app.sessions().map(({ accessToken }) => accessToken)];
    expect(filesHolding(secrets, out, world.paths.home, fresh.paths.home)).toEqual([]);
  },
);

test(
  "Verdaccio: a person's task replays in a fresh profile, and its client searches",
  { timeout: TIMEOUT_MS },
  async ({ ownWorld, onTestFinished }) => {
    const app = await startVerdaccio(['teapot', 'kettle', 'saucer']);
    onTestFinished(() => app.stop());
    const world = await ownWorld({ times });
    const tab = await openTab(world, app.url);
    const hands = handsOn(world, tab);

    await tab.call('playbook.record', { action: 'start', name: 'registry', op: 'open', network: true, watch: true });
    await hands.click(the('[data-testid=header--button-login]'));
    await hands.click(the('input[name=username]'));
    await hands.type('ada');
    await hands.click(the('input[name=password]'));
    await hands.type(USERS.ada);
    await hands.click(the('form button[type=submit]:enabled'));
    await hands.click(the('header input'));
    await hands.type('teapot');
    await hands.click(the('[role=option]'));
    await expect.poll(app.served, { timeout: 60_000 }).toContain('ada /-/verdaccio/data/package/readme/teapot');
    const token = await tab.evaluate('localStorage.token');
    const { record } = await tab.call('playbook.record', { action: 'stop' });
    const out = await exportAll(world, record, '/search/');
    expect(linesOf(savedOperation(world, 'registry', 'open')).at(-1)).toMatch(/^click .*option.*%\{search_packages\}/);

    const fresh = await ownWorld({ times });
    await replay(fresh, out, [
      'registry',
      'open',
      '--username',
      'bob',
      '--password',
      USERS.bob,
      '--search-packages',
      'kettle',
    ]);
    await expect.poll(app.served).toContain('bob /-/verdaccio/data/package/readme/kettle');

    const own = await app.logIn('bob');
    const live = ['pb', 'client', 'verify', 'out/client', '--live', '--arg', 'search_packages=saucer'];
    const { execution } = await succeed(world, live, { env: { REGISTRY_AUTHORIZATION: `Bearer ${own}` } });
    expect(execution.stdout).toContain('A saucer');
    await expect.poll(app.served).toContain('bob /-/verdaccio/data/search/saucer');
    // Every token of this app is a JWT, and begins with the same header.
    const secrets = [...Object.values(USERS), token.split('.')[0], token.split('.')[2]];
    expect(filesHolding(secrets, out, world.paths.home, fresh.paths.home)).toEqual([]);
  },
);
