import { execFile } from 'node:child_process';
import { chmodSync, chownSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { DIST } from '../support/cli.ts';
import { MARKED, say, test } from '../support/fixtures.ts';

/* Real processes of other users. The kernel needs no account behind an id, so the test adds none to the machine. */

const GROUP = 61_000;
const [MEMBER, OUTSIDER] = [61_001, 61_002];

function publicFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'surf-test-shared-'));
  chmodSync(folder, 0o755);
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A user with a private home, who runs surf there. */
function userWith(uid: number, gid: number, folder: string, socket: string) {
  const home = join(folder, `user-${uid}`);
  mkdirSync(home, { mode: 0o700 });
  chownSync(home, uid, gid);
  const options = { uid, gid, cwd: home, env: { HOME: home, SURF_SOCKET: socket } };
  const node = (...args: string[]) =>
    new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) => {
      execFile(process.execPath, args, options, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stdout, stderr }),
      ).stdin?.end();
    });
  return { home, node, surf: (...args: string[]) => node(join(DIST, 'cli.cjs'), ...args) };
}

test('a member of the group uses the engine with its own files, and nobody else can', async ({
  ownWorld,
  prompt,
  skip,
}) => {
  skip(process.getuid?.() !== 0, 'only root can start processes as other users');
  const folder = publicFolder();
  const socket = join(folder, 'surf.sock');
  const member = userWith(MEMBER, GROUP, folder, socket);
  const outsider = userWith(OUTSIDER, OUTSIDER, folder, socket);
  const probe = await outsider.surf('--version').catch(() => undefined);
  skip(probe?.code !== 0, 'other users cannot read this checkout, or run this Node');
  const world = await ownWorld({ env: { SURF_SOCKET: socket } });
  const install = (...flags: string[]) =>
    world.surf(['install', '--browser', 'chromium', ...flags], { env: { HOME: world.folder } });
  const restart = async () => (await world.surf(['down']), await world.surf(['up']));
  await restart();
  expect(statSync(socket).mode & 0o777).toBe(0o600);
  expect((await member.surf('status')).stderr).toContain('belongs to another user');

  expect((await install('--socket-mode', '660')).stderr).toContain('needs a group');
  expect((await install('--socket-mode', '666', '--socket-group', `${GROUP}`)).stderr).toContain('600 or 660');
  expect((await install('--socket-mode', '660', '--socket-group', 'no-such-group')).stderr).toContain('must exist');
  expect((await install('--socket-mode', '660', '--socket-group', '100')).stderr).toContain("system's groups");
  expect((await install('--socket-mode', '660', '--socket-group', `${GROUP}`)).code).toBe(0);
  await restart();
  expect(statSync(socket)).toMatchObject({ mode: 0o140660, gid: GROUP });

  world.site.script(prompt, { steps: [say('Seven.'), MARKED] });
  writeFileSync(join(member.home, 'notes.md'), 'Primes only.');
  const asked = await member.surf('ask', prompt, '--file', 'notes.md', '--output', 'answer.md', '--json');
  expect(JSON.parse(asked.stdout)).toMatchObject({ response: 'Seven.', attachments: [{ name: 'notes.md' }] });
  expect(asked.stdout).toContain(`uid-${MEMBER}`);
  expect(readFileSync(join(member.home, 'answer.md'), 'utf8')).toBe('Seven.\n');
  expect(statSync(join(member.home, 'answer.md')).uid).toBe(MEMBER);
  expect(world.sends(prompt)).toHaveLength(1);
  expect((await member.surf('do', 'tab.list')).code).toBe(0);
  expect((await member.surf('down')).stderr).toContain('host_only');

  expect((await outsider.surf('status')).stderr).toContain('belongs to another user');
  const direct = await outsider.node(
    '-e',
    `net.connect(${JSON.stringify(socket)}).on('error', (e) => console.log(e.code))`,
  );
  expect(direct.stdout).toBe('EACCES\n');

  // A socket that a cleaner of /tmp has deleted comes back shared.
  rmSync(socket);
  await expect.poll(() => statSync(socket, { throwIfNoEntry: false })?.mode).toBe(0o140660);

  expect((await install()).stdout).toContain('yours alone again');
  await restart();
  expect((await member.surf('status')).stderr).toContain('belongs to another user');
});
