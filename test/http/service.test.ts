import { existsSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { shellQuote } from '../../src/base/shell-quote.ts';
import { findProgram } from '../../src/home/programs.ts';
import { start, test as base } from '../cli/shell.ts';
import { startSurf } from '../support/cli.ts';

/** `surf service`, for an awkward home, on a system of the test's choosing, for a user whose home is `folder`. */
const test = base.extend<{ service: (platform: string, action: string) => Promise<{ file: string; next: string[] }> }>({
  service: ({ folder }, use) => {
    const home = join(folder, 'my "100%" & $pecial');
    mkdirSync(home);
    writeFileSync(join(home, 'config.json'), '{"SURF_RETENTION_DAYS": 7}');
    return use(async (platform, action) => {
      const preload = join(folder, 'platform.cjs');
      writeFileSync(preload, `Object.defineProperty(process, 'platform', { value: '${platform}' });`);
      const env = {
        HOME: folder,
        XDG_CONFIG_HOME: undefined,
        NODE_OPTIONS: `--require ${preload}`,
        SURF_HOME: home,
        SURF_ACCOUNT_CONCURRENCY: '5',
        NODE_EXTRA_CA_CERTS: join(folder, 'ca.pem'),
      };
      return (await startSurf(['service', action, '--json'], { env }).done).json;
    });
  },
});

test("a systemd unit is private, and carries the caller's settings but not those of config.json", async ({
  folder,
  service,
}) => {
  const { file, next } = await service('linux', 'install');
  const unit = readFileSync(file, 'utf8');

  expect(dirname(file)).toBe(join(folder, '.config/systemd/user'));
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(unit.split('\n')).toEqual(
    expect.arrayContaining([
      `ExecStart=/bin/sh "${folder}/my \\"100%%\\" & $$pecial/launch-surf" up`,
      `Environment="SURF_HOME=${folder}/my \\"100%%\\" & $pecial"`,
      'Environment="SURF_ACCOUNT_CONCURRENCY=5"',
      `Environment="NODE_EXTRA_CA_CERTS=${folder}/ca.pem"`,
    ]),
  );
  expect(unit).not.toContain('SURF_RETENTION_DAYS');
  expect(next).toContain(`systemctl --user enable --now ${file.split('/').at(-1)}`);
});

test.skipIf(process.platform === 'darwin').for([
  ['active', 'graphical-session'],
  ['inactive', 'default'],
])(
  'with a screen and a desktop session that is %s, the unit starts with %s',
  async ([state, target], { surf, folder }) => {
    writeFileSync(join(folder, 'systemctl'), `#!/bin/sh\necho ${state}\n`, { mode: 0o755 });
    const env = { HOME: folder, XDG_CONFIG_HOME: undefined, DISPLAY: ':0', PATH: folder };

    const { json } = await surf(['service', 'install', '--json'], { env });

    expect(readFileSync(json.file, 'utf8')).toContain(`WantedBy=${target}.target`);
  },
);

test.runIf(findProgram('systemd-analyze'))('systemd finds no fault in the unit', async ({ service }) => {
  const { file } = await service('linux', 'install');

  const { code, stderr } = await start(['systemd-analyze', 'verify', file]).done;

  expect([code, stderr.split('\n').filter((line) => line.includes('surf'))]).toEqual([0, []]);
});

test('uninstall removes the unit and the link that enabled it', async ({ service }) => {
  const { file } = await service('linux', 'install');
  const wants = join(dirname(file), 'default.target.wants');
  mkdirSync(wants);
  symlinkSync(file, join(wants, file.split('/').at(-1)!));

  await service('linux', 'uninstall');

  expect([existsSync(file), readdirSync(wants)]).toEqual([false, []]);
});

test('a launchd agent escapes its paths and leaves the engine running', async ({ folder, service }) => {
  const { file, next } = await service('darwin', 'install');
  const agent = readFileSync(file, 'utf8');

  expect(dirname(file)).toBe(join(folder, 'Library/LaunchAgents'));
  expect(agent).toContain('my "100%" &amp; $pecial/launch-surf</string><string>up</string>');
  expect(agent).toContain('<key>AbandonProcessGroup</key><true/>');
  expect(next).toEqual([`launchctl bootstrap gui/${process.getuid!()} ${shellQuote(file)}`]);
});
