import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { shellQuote } from '../../src/base/shell-quote.ts';
import { EXTENSION_ID, HOST_NAME } from '../../src/contract/extension-protocol.ts';
import { manifestUnder } from '../../src/home/extension-package.ts';
import { test } from '../cli/shell.ts';
import { crash } from '../http/support.ts';
import { startBrowser } from '../support/browser.ts';
import { gate, MARKED, say, test as testInWorld } from '../support/fixtures.ts';

const USER = 'José & 민수';
const APP_DATA = `C:\\Users\\${USER}\\AppData\\Local`;
const keyOf = (vendor: string) => `HKCU\\Software\\${vendor}\\NativeMessagingHosts\\${HOST_NAME}`;

/** A Windows on which these browsers have been used, and the environment of a shell in its WSL. */
function windowsIn(folder: string, used: string[]) {
  const [root, bin] = [join(folder, 'windows'), join(folder, 'windows/bin')];
  const appData = join(root, 'c/Users', USER, 'AppData/Local');
  for (const path of [bin, appData, ...used.map((name) => join(appData, name, 'User Data'))])
    mkdirSync(path, { recursive: true });
  const variables = `WINDOWS_ROOT=${shellQuote(root)} WINDOWS_USER=${shellQuote(USER)} WINDOWS_DISTRO=Ubuntu-24.04`;
  const standIn = [process.execPath, join(import.meta.dirname, '../support/windows-programs.cjs')].map(shellQuote);
  for (const name of ['cmd.exe', 'reg.exe', 'wslpath', 'start-host']) {
    const args = name === 'start-host' ? shellQuote(keyOf('Google\\Chrome')) : '';
    writeFileSync(join(bin, name), `#!/bin/sh\n${variables} exec ${standIn.join(' ')} ${name} ${args} "$@"\n`, {
      mode: 0o755,
    });
  }
  const registryFile = join(root, 'registry.json');
  return {
    bin,
    folder: join(appData, 'surf-engine'),
    registryFile,
    registry: () => (existsSync(registryFile) ? JSON.parse(readFileSync(registryFile, 'utf8')) : {}),
    env: { WSL_DISTRO_NAME: 'Ubuntu-24.04', HOME: folder, XDG_CONFIG_HOME: '', PATH: bin },
  };
}

test("install tells Windows's browsers and WSL's own, and uninstall undoes that", async ({ surf, folder }) => {
  const windows = windowsIn(folder, ['Google/Chrome', 'Microsoft/Edge']);
  const linuxManifest = manifestUnder(join(folder, '.config/chromium'));
  mkdirSync(dirname(linuxManifest), { recursive: true });
  const env = { ...windows.env, SURF_HOME: join(folder, 'mon café & thé') };

  const { json } = await surf(['install', '--json'], { env });

  const manifest = `${APP_DATA}\\surf-engine\\${HOST_NAME}.json`;
  expect(windows.registry()).toEqual({ [keyOf('Google\\Chrome')]: manifest, [keyOf('Microsoft\\Edge')]: manifest });
  expect(json).toMatchObject({
    folder: `${APP_DATA}\\surf-engine\\extension`,
    manifests: [join(windows.folder, `${HOST_NAME}.json`), linuxManifest],
  });
  expect(existsSync(join(windows.folder, 'extension/manifest.json'))).toBe(true);

  await surf(['uninstall'], { env });
  expect([windows.registry(), existsSync(windows.folder), existsSync(linuxManifest)]).toEqual([{}, false, false]);
});

test("uninstall works although Windows's programs no longer run", async ({ surf, folder }) => {
  const windows = windowsIn(folder, ['Google/Chrome']);
  await surf(['install'], windows);

  const { json } = await surf(['uninstall', '--json'], { env: { ...windows.env, PATH: '' } });

  expect([json.default_changed, existsSync(windows.folder)]).toEqual([true, false]);
});

test('--target chooses one side, and a second home takes Windows over', async ({ surf, folder }) => {
  const { env, registry } = windowsIn(folder, []);
  const other = { ...env, WSL_DISTRO_NAME: '', WSL_INTEROP: '/run/WSL/1_interop', SURF_HOME: join(folder, 'other') };

  const linux = await surf(['install', '--browser', 'chrome', '--target', 'linux', '--json'], { env });
  expect([linux.json.manifests, registry()]).toEqual([[manifestUnder(join(folder, '.config/google-chrome'))], {}]);

  await surf(['install', '--browser', 'edge', '--target', 'windows'], { env });
  const second = await surf(['install', '--browser', 'edge', '--json'], { env: other });
  await surf(['uninstall'], { env });

  expect(second.json.notes.join()).toContain('no longer starts');
  expect(Object.keys(registry())).toEqual([keyOf('Microsoft\\Edge')]);
});

test.for([
  ['a distribution that Windows does not know', { WSL_DISTRO_NAME: 'Debian' }, /WSL_E_DISTRO_NOT_FOUND/],
  ['a home that a batch file cannot name', { SURF_HOME: '100%' }, /bad_setting.+100%/],
  ["no Windows's programs", { PATH: '' }, /cmd\.exe does not run.+--target linux/],
  ['no WSL', { WSL_DISTRO_NAME: '' }, /bad_usage.+only inside WSL2/],
] as const)('with %s, nothing is registered and the default stays', async ([, given, error], { surf, folder }) => {
  const windows = windowsIn(folder, ['Google/Chrome']);
  const home = join(folder, 'SURF_HOME' in given ? given.SURF_HOME : 'home');

  const { stdout } = await surf(['install', '--target', 'windows', '--json'], {
    env: { ...windows.env, ...given, SURF_HOME: home },
  });

  expect(stdout).toMatch(error);
  expect([windows.registry(), existsSync(join(home, 'extension/registrations.json'))]).toEqual([{}, false]);
});

test("in WSL the service does not wait for a desktop, and says when WSL's engine stops", async ({ surf, folder }) => {
  const { json } = await surf(['service', 'install', '--json'], {
    env: { ...windowsIn(folder, []).env, DISPLAY: ':0' },
  });

  expect(readFileSync(json.file, 'utf8')).toMatch(/Environment="DISPLAY=:0"[^]+WantedBy=default\.target/);
  expect(json.notes).toEqual([expect.stringContaining('last terminal')]);
});

testInWorld(
  'a round runs in the browser on Windows, and keeps its tab when the host restarts',
  async ({ ownWorld }) => {
    const world = await ownWorld({ managed: true });
    const windows = windowsIn(world.folder, ['Google/Chrome']);
    const env = { ...windows.env, PATH: `${windows.bin}:${process.env.PATH}` };
    expect((await world.surf(['install'], { env })).code).toBe(0);
    // This Chromium stands in for the one on Windows: it loads that copy of the extension, and goes by the registry.
    const profile = join(world.folder, 'windows-profile');
    const origins = [`chrome-extension://${EXTENSION_ID}/`];
    const host = { name: HOST_NAME, description: 'Windows', type: 'stdio', allowed_origins: origins };
    mkdirSync(dirname(manifestUnder(profile)), { recursive: true });
    writeFileSync(manifestUnder(profile), JSON.stringify({ ...host, path: join(windows.bin, 'start-host') }));
    mkdirSync(join(profile, 'Default'));
    writeFileSync(join(profile, 'Default/Preferences'), '{"extensions":{"ui":{"developer_mode":true}}}');
    const flags = [...world.site.browserFlags, `--load-extension=${join(windows.folder, 'extension')}`];
    const browser = await startBrowser(profile, flags);
    try {
      expect((await world.surf(['setup', '--wait'], { env })).stdout).toContain('is connected');
      const [first, second] = [gate(), gate()];
      world.site.script('Count.', {
        steps: [say('One, '), first.pause, say('two, '), second.pause, say('three.'), MARKED],
      });
      const id = await world.ask('Count.');
      await expect.poll(async () => (await world.status(id)).step).toBe('awaiting');
      const siteTabs = async () => {
        const targets = (await (await fetch(`${browser.url}/json`)).json()) as { id: string; url: string }[];
        return targets.filter(({ url }) => url.startsWith('https://chatgpt.com')).map((target) => target.id);
      };
      const tabs = await siteTabs();

      await crash(world, 'daemon');
      first.open();
      await expect.poll(async () => (await world.status(id)).chars).toBeGreaterThan('One, '.length);
      expect((await world.surf(['extension.reload'], { env })).code).toBe(0);
      const leases = async () => (await world.timeline(id)).filter(({ step }) => step === 'recovering').length;
      await expect.poll(async () => (await leases()) > 1 && (await world.status(id)).step).toBe('awaiting');
      expect(await siteTabs()).toEqual(tabs);
      second.open();

      expect((await world.ended(id)).response).toBe('One, two, three.');
      expect(world.sends('Count.')).toHaveLength(1);
      expect((await world.surf(['doctor', '--json'], { env })).json.ok).toBe(true);
      writeFileSync(windows.registryFile, '{}');
      expect((await world.surf(['doctor'], { env })).stdout).toContain('The registry key');
    } finally {
      await browser.stop();
    }
  },
);
