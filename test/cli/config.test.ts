import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from './shell.ts';

test('a default model stays with its site, and a dry run names both', async ({ surf, home, folder }) => {
  mkdirSync(home);
  writeFileSync(join(home, 'config.json'), '{\n  // Mine.\n  "SURF_PROVIDER": "claude",\n  "SURF_MODEL": "opus"\n}\n');
  for (const name of ['a.txt', 'b.txt']) writeFileSync(join(folder, name), name);
  const dryRun = (...flags: string[]) => surf(['ask', 'Why?', '--dry-run', ...flags]);

  await surf(['config', 'set', 'effort', 'high']);
  const [usual, elsewhere] = await Promise.all([
    dryRun('--files', 'a.txt,b.txt', '--file', 'a.txt,b.txt'),
    surf(['ask', 'Why?', '--dry-run'], { env: { SURF_PROVIDER: 'Grok' } }),
  ]);
  expect(usual.stderr).toMatch(
    /go to claude \(model opus, effort high\).*2 sources.*Attached: a.txt.*Attached: b.txt/s,
  );
  expect(elsewhere.stderr).toContain("go to grok (the account's model)");

  await surf(['config', 'set', 'site', 'Gemini']);
  expect((await dryRun('--provider', 'Claude, gemini', '--json')).json.sites).toEqual([
    { provider: 'claude', model: 'opus', effort: 'high' },
    { provider: 'gemini', model: null, effort: null },
  ]);
  expect(readFileSync(join(home, 'config.json'), 'utf8')).toContain('// Mine.');
});

test('a wrong value is refused, a secret is not shown, and a broken setting can be mended', async ({ surf, home }) => {
  const config = async (...args: string[]) => (await surf(['config', ...args, '--json'])).json;
  const refused = await Promise.all([
    config('set', 'provider', 'clod'),
    config('set', 'effort', 'pro', '--provider', 'claude'),
    config('set', 'account-concurrency', '0'),
    config('set', 'modle', 'opus'),
  ]);
  expect(refused.map(({ error }) => error.code)).toEqual([
    'unknown_provider',
    'bad_usage',
    'bad_setting',
    'bad_setting',
  ]);
  expect(await config('set', 'webhook_secret', 'hunter2')).toMatchObject({ value: '***' });

  writeFileSync(join(home, 'config.json'), '{"SURF_ACCOUNT_CONCURRENCY": "many"}');
  await config('unset', 'SURF_ACCOUNT_CONCURRENCY');
  expect(await config('get', 'account_concurrency')).toMatchObject({ value: '3', source: 'default' });
});
