import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect } from 'vitest';
import { EXTENSION_ID } from '../../src/contract/extension-protocol.ts';
import { isWsl } from '../../src/home/wsl.ts';
import { manifestUnder } from '../../src/home/extension-package.ts';
import { start, SURF, test } from '../cli/shell.ts';
import { test as testInWorld } from '../support/fixtures.ts';

const onLinux = test.runIf(process.platform === 'linux' && !isWsl());
const userIn = (folder: string, more = {}) => ({ env: { HOME: folder, XDG_CONFIG_HOME: '', ...more } });
const readJson = (file: string) => JSON.parse(readFileSync(file, 'utf8'));

onLinux('install tells each browser that has been used, and uninstall undoes that', async ({ surf, folder, home }) => {
  const used = ['google-chrome', 'BraveSoftware/Brave-Browser', 'microsoft-edge'].map((name) =>
    join(folder, '.config', name),
  );
  for (const one of used) mkdirSync(one, { recursive: true });

  const [first, second] = [await surf(['setup'], userIn(folder)), await surf(['install', '--json'], userIn(folder))];

  expect(first.stdout).toMatch(/The default browser has changed[^]+Load unpacked, and .+\/extension\/unpacked\n/);
  expect(second.json).toMatchObject({ default_changed: false, manifests: used.map(manifestUnder), notes: [] });
  expect(readJson(manifestUnder(used[0]!))).toMatchObject({
    path: join(home, 'extension/host'),
    allowed_origins: [`chrome-extension://${EXTENSION_ID}/`],
  });
  expect(existsSync(join(folder, '.config/chromium'))).toBe(false);

  expect((await surf(['uninstall'], userIn(folder))).stdout).toContain('The default browser has changed');
  expect([...used.map(manifestUnder), join(home, 'extension')].filter(existsSync)).toEqual([]);
  expect((await surf(['uninstall'], userIn(folder))).stdout).toBe('The extension was not set up.\n');
});

test('a second home says that it takes a browser over, and the first then leaves it be', async ({ surf, folder }) => {
  const other = join(folder, `it's "another" $home`);
  const id = 'lgamnnedgnehjplhndkkhojhbifgpcdp';
  await surf(['install', '--browser', 'chromium'], userIn(folder));

  const { json } = await surf(
    ['install', id, '--target', 'linux', '--json'],
    userIn(folder, { SURF_HOME: other, SURF_CDP_URL: 'http://127.0.0.1:1' }),
  );
  await surf(['uninstall'], userIn(folder));

  expect(json.default_changed).toBe(false);
  expect(json.notes.join()).toMatch(/SURF_CDP_URL is set.+is let in too.+no longer starts/);
  const { path, allowed_origins } = readJson(json.manifests[0]);
  expect(allowed_origins).toEqual([EXTENSION_ID, id].map((one) => `chrome-extension://${one}/`));
  expect((await start([path, '--check']).done).stdout).toBe(`${other}/run/extension.sock\n`);
});

test.for([
  [['install'], 'browser_missing'],
  [['install', 'not-an-id'], 'bad_usage'],
  [['install', '--browser', 'firefox'], 'bad_usage'],
  [['install', '--user-data-dir', 'file'], 'output_unwritable'],
  [['extension.fresh'], 'extension_missing'],
  [['cdp', 'start', '70000'], 'bad_usage'],
  [['cdp', 'stop', '9222'], 'bad_usage'],
  [['cdp', 'env'], 'browser_unreachable'],
] as const)('%j is refused with %s, and changes no default', async ([args, code], { surf, folder, home }) => {
  writeFileSync(join(folder, 'file'), '');

  const { json } = await surf([...args, '--json'], userIn(folder));

  expect([json.error.code, existsSync(join(home, 'extension/registrations.json'))]).toEqual([code, false]);
});

testInWorld('cdp starts the managed browser on a port, for scripts and rounds alike', async ({ ownWorld }) => {
  const world = await ownWorld({ managed: true });
  const taken = createServer();
  await once(taken.listen(0, '127.0.0.1'), 'listening');
  const port = String((taken.address() as AddressInfo).port);
  expect((await world.surf(['cdp', 'start', port])).stderr).toContain(`Port ${port} is in use.`);
  await once(taken.close(), 'close');

  const { json } = await world.surf(['cdp', 'start', '--headless', '--json'], { env: { CDP_PORT: port } });

  expect(json).toMatchObject({ running: true, url: `http://127.0.0.1:${port}` });
  const script = 'eval "$("$@" cdp env)"; echo $BROWSERLESS_DISCOVERY_URL $BROWSERLESS_WS';
  const [discovery, socket] = (await start(['sh', '-c', script, 'sh', ...SURF], world).done).stdout.trim().split(' ');
  expect(await (await fetch(discovery!)).json()).toMatchObject({ webSocketDebuggerUrl: socket });
  expect((await world.surf(['ask', 'Hello'])).stdout).toBe('You said: Hello\n');
  expect((await world.surf(['cdp', 'start', '--json'])).json.pid).toBe(json.pid);
  expect((await world.surf(['cdp', 'start', '1', '--json'])).json.error.code).toBe('settings_conflict');

  await world.surf(['cdp', 'stop']);
  expect((await world.surf(['cdp', 'status'])).stdout).toMatch(/^browser +not running/);
  expect(world.processOf('browser')).toBeUndefined();
});
