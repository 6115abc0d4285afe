import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test as base, expect } from 'vitest';
import { chooseModel } from '../../src/semantic/models/index.ts';
import { startSurf } from '../support/cli.ts';
import { isFullRun } from '../support/fixtures.ts';
import { ACCOUNT } from '../support/model-stand-in.ts';

function userIn(folder: string) {
  const [home, config] = [join(folder, 'home'), join(folder, 'config')];
  return {
    typesafe: join(config, 'typesafe/credentials.json'),
    cloudflare: join(config, 'surf/cloudflare-credentials.json'),
    auth: (line: string, stdin?: string | Buffer, env = {}) =>
      startSurf(['semantic', 'auth', ...line.split(' ')], {
        stdin,
        env: { SURF_HOME: home, XDG_CONFIG_HOME: config, ...env },
      }).done,
    chosen: () => chooseModel({ caller: { via: 'cli', settings: { XDG_CONFIG_HOME: config } }, paths: { home } }),
  };
}
const test = base.extend<{ user: ReturnType<typeof userIn> }>({
  user: async ({}, use) => {
    const folder = mkdtempSync(join(tmpdir(), 'surf-auth-'));
    await use(userIn(folder));
    rmSync(folder, { recursive: true });
  },
});

const fingerprint = (key: string) => `sha256:${createHash('sha256').update(key).digest('hex').slice(0, 12)}`;
const stored = (file: string) => JSON.parse(readFileSync(file, 'utf8'));

test('keys are stored privately, shown by fingerprint, and cleared one provider at a time', async ({ user }) => {
  await user.auth('set', 'key-1\n');
  await user.auth('set --provider cloudflare', `${ACCOUNT}\ntoken-2\n`);

  expect(stored(user.typesafe)).toEqual({ version: 1, apiKey: 'key-1' });
  expect(stored(user.cloudflare)).toEqual({ version: 1, accountId: ACCOUNT, apiToken: 'token-2' });
  for (const file of [user.typesafe, user.cloudflare])
    expect([file, join(file, '..')].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o700]);
  expect((await user.auth('status')).stdout).toBe(
    `typesafe: shared-store ${fingerprint('key-1')}\ncloudflare: stored ${fingerprint('token-2')}\n`,
  );
  expect((await user.auth('clear --provider cloudflare --json')).json).toEqual({
    cloudflare: { source: 'not-configured' },
  });
  expect(await user.chosen()).toMatchObject({ model: 'jev-1.13.0' });
});

test.runIf(isFullRun).for([
  ['CRLF', `${ACCOUNT}\r\ntoken\r\n`],
  ['a BOM, spaces and blank lines', `\uFEFF ${ACCOUNT}\u00A0\n\n\ttoken \n\n`],
  ['UTF-16 and no last newline', Buffer.from(`\uFEFF${ACCOUNT}\r\ntoken`, 'utf16le')],
] as const)('stdin with %s gives the same record', async ([, stdin], { user }) => {
  await user.auth('set --provider cloudflare', stdin);
  expect(stored(user.cloudflare)).toEqual({ version: 1, accountId: ACCOUNT, apiToken: 'token' });
});

test.runIf(isFullRun)('bad input is refused unquoted, and leaves the stored key', async ({ user }) => {
  await user.auth('set', 'good');
  for (const stdin of ['', '\n', 'Bearer hush', 'hush\nhush', 'hush\u200B', 'hush\0', 'hush'.repeat(50_000)]) {
    const { code, stderr } = await user.auth('set', stdin);
    expect([code, stderr.includes('hush')]).toEqual([2, false]);
  }
  expect(await user.auth('set --provider cloudflare', `hush\n${ACCOUNT}`)).toMatchObject({ code: 2 });
  expect([stored(user.typesafe).apiKey, existsSync(user.cloudflare)]).toEqual(['good', false]);
});

test.runIf(isFullRun)(
  'the environment wins, and a flaw is reported without hiding the other provider',
  async ({ user }) => {
    mkdirSync(join(user.typesafe, '..'), { recursive: true });
    writeFileSync(user.typesafe, '{"apiKey": hush}');
    expect((await user.auth('status')).stdout).toMatch(/^typesafe: not-configured (?!.*hush).*damaged/);
    const env = { TYPESAFE_API_KEY: 'ci-key\r\n', CLOUDFLARE_API_TOKEN: 'alone' };
    expect((await user.auth('status --json', '', env)).json).toEqual({
      typesafe: { source: 'environment', fingerprint: fingerprint('ci-key') },
      cloudflare: { source: 'not-configured', problem: expect.stringContaining('Only one of') },
    });
    await user.auth('set', 'key');
    await user.auth('clear');
    writeFileSync(user.typesafe, '{"version":1,"apiKey":"of-another-program"}');
    expect(await user.chosen()).toBeUndefined();
  },
);
