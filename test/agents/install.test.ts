import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { DIST } from '../support/cli.ts';

/** A user's home, with these files in it, and a PATH that has no client. */
function userWith(files: Record<string, string>) {
  const home = fs.mkdtempSync(join(tmpdir(), 'surf-test-user-'));
  onTestFinished(() => fs.rmSync(home, { recursive: true }));
  const at = (name: string): string => join(home, name);
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(dirname(at(name)), { recursive: true });
    fs.writeFileSync(at(name), text);
  }
  function surf(line: string, env: object = {}) {
    const args = [join(DIST, 'cli.cjs'), ...line.split(' '), '--json'];
    const ran = spawnSync(process.execPath, args, { env: { HOME: home, PATH: at('bin'), ...env }, encoding: 'utf8' });
    const json = JSON.parse(ran.stdout);
    const statuses = Object.fromEntries(json.clients?.map(({ client, status }: any) => [client, status]) ?? []);
    return { code: ran.status, error: json.error, statuses };
  }
  const read = (name: string): string => fs.readFileSync(at(name), 'utf8');
  return { at, surf, read, modeOf: (name: string): number => fs.statSync(at(name)).mode & 0o777 };
}

const each = (status: string) => ({ claude: status, codex: status, cursor: status });

test('mcp install sets up each client, keeps the rest of its file, and is undone', () => {
  const files = {
    '.claude.json': '{\n  "numStartups": 3,\n  "mcpServers": {\n    "a": {}\n  }\n}',
    'dotfiles/codex.toml': '# Mine\nmodel = "m"\n',
    '.cursor/mcp.json': '\uFEFF{\r\n  // Mine\r\n  "mcpServers": {\r\n    "a": {},\r\n  },\r\n}\r\n',
  };
  const { at, surf, read, modeOf } = userWith(files);
  fs.mkdirSync(at('.codex'));
  fs.symlinkSync('../dotfiles/codex.toml', at('.codex/config.toml'));
  fs.chmodSync(at('.claude.json'), 0o640);

  expect(surf('mcp install --max-wait 5m')).toEqual({ code: 0, statuses: each('installed') });

  expect(read('dotfiles/codex.toml')).toMatch(/^# Mine\nmodel = "m"\n\n\[mcp_servers.surf]\n[^]+timeout_sec = 375\n/);
  expect(modeOf('.claude.json')).toBe(0o640);
  const { command, env } = JSON.parse(read('.claude.json')).mcpServers.surf;
  expect(spawnSync(command, ['--version'], { env, encoding: 'utf8' }).stdout).toMatch(/\d+\.\d+\.\d+/);
  expect(surf('mcp install --max-wait 5m').statuses).toEqual(each('unchanged'));
  expect(surf('mcp uninstall codex').statuses).toEqual({ codex: 'removed' });
  expect(surf('mcp uninstall').statuses).toEqual({ ...each('removed'), codex: 'absent' });
  expect(Object.keys(files).map(read)).toEqual(Object.values(files));
});

test('a file that does not parse is left alone, and the other clients are set up', () => {
  const { at, surf, read, modeOf } = userWith({ 'c/.claude.json': '{"a": }', 'bin/codex': '' });
  fs.chmodSync(at('bin/codex'), 0o755);

  const { code, statuses, error } = surf('mcp install', { CLAUDE_CONFIG_DIR: at('c'), CODEX_HOME: at('x') });

  expect([code, statuses]).toEqual([1, { claude: 'failed', codex: 'installed' }]);
  expect(error).toMatchObject({ code: 'file_damaged', message: expect.stringMatching(/\.claude\.json .+ line 1/) });
  expect([read('c/.claude.json'), modeOf('x/config.toml')]).toEqual(['{"a": }', 0o600]);
});

test('with no client, nothing is written until one is named', () => {
  const { at, surf } = userWith({});

  for (const line of ['mcp install', 'skills install', 'mcp install vscode'])
    expect(surf(line)).toMatchObject({ code: 2, error: { code: 'bad_usage' } });
  expect(fs.readdirSync(at('.'))).toEqual([]);
  expect(surf('mcp install cursor').statuses).toEqual({ cursor: 'installed' });
});

test("a folder of skills that links to the package's own is refused", () => {
  const { at, surf } = userWith({});
  fs.symlinkSync(join(DIST, '../skills'), at('skills'));

  expect(surf(`skills install --target ${at('skills')}`).error.message).toContain("package's own copy");
});

test("skills install finds each client, and uninstall keeps the user's own work", () => {
  const { at, surf, read } = userWith({ '.claude.json': '{}', '.codex/config.toml': '', '.cursor/mcp.json': '' });

  expect(surf('skills install --client codex').statuses).toEqual({ codex: 'installed' });
  expect(surf('skills install').statuses).toEqual({ ...each('installed'), codex: 'kept' });
  fs.writeFileSync(at('.claude/skills/surf/SKILL.md'), 'Mine');
  fs.writeFileSync(at('.cursor/skills/surf/notes.md'), 'Mine');

  expect(surf('skills uninstall').statuses).toEqual({ ...each('removed'), claude: 'edited' });
  expect([fs.readdirSync(at('.codex/skills')), fs.readdirSync(at('.cursor/skills/surf'))]).toEqual([[], ['notes.md']]);
  expect(read('.claude/skills/surf/SKILL.md')).toBe('Mine');
});

test('mcp install waits for the lock of a running client, and keeps what that wrote', async () => {
  const { at, surf, read } = userWith({ '.claude.json': '{}' });
  fs.mkdirSync(at('.claude.json.lock'));
  const client = spawn('sh', ['-c', `sleep 1; echo '{"saved":1}' > .claude.json; rmdir .claude.json.lock`], {
    cwd: at(''),
  });
  const saved = once(client, 'exit');

  expect(surf('mcp install claude').code).toBe(0);

  await saved;
  expect(JSON.parse(read('.claude.json'))).toMatchObject({ saved: 1, mcpServers: { surf: {} } });
  expect(fs.existsSync(at('.claude.json.lock'))).toBe(false);
});
