import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished } from 'vitest';
import { findProgram } from '../../src/home/programs.ts';
import { startScreen } from '../support/desktop.ts';
import { test } from '../support/fixtures.ts';
import type { World } from '../support/world.ts';

const missing = ['Xvfb', 'kwin_x11', 'wmctrl', 'qdbus', 'dbus-daemon', 'xdotool'].filter((name) => !findProgram(name));
const WHY = `It needs ${missing.join(', ')}: apt-get install xvfb kwin-x11 wmctrl qdbus-qt5 dbus xdotool`;

/** The real KWin, with three desktops, on a screen and a session bus of its own. */
async function startKde() {
  const folder = mkdtempSync(join(tmpdir(), 'surf-test-kde-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  mkdirSync(join(folder, '.config'));
  writeFileSync(join(folder, '.config', 'kwinrc'), '[Desktops]\nNumber=3\n[Compositing]\nEnabled=false\n');
  // With no folder of services, the bus starts no program that would outlive the test.
  writeFileSync(
    join(folder, 'bus.conf'),
    `<busconfig><type>session</type><listen>unix:path=${folder}/bus</listen><policy context="default">
      <allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`,
  );
  const bus = spawn('dbus-daemon', [`--config-file=${folder}/bus.conf`, '--print-address']);
  onTestFinished(() => void bus.kill());
  const address = String(await once(bus.stdout, 'data')).trim();
  const session = { DISPLAY: await startScreen(), DBUS_SESSION_BUS_ADDRESS: address };
  const env = { PATH: process.env.PATH, HOME: folder, XDG_RUNTIME_DIR: folder, ...session };
  const kwin = spawn('kwin_x11', { env, stdio: 'ignore' });
  onTestFinished(() => void kwin.kill('SIGKILL'));
  const run = async (program: string, ...args: string[]) =>
    (await promisify(execFile)(program, args, { env })).stdout.trim();
  await expect.poll(() => run('qdbus', 'org.kde.KWin', '/KWin', 'currentDesktop')).toBe('1');
  await expect.poll(() => run('xdotool', 'get_num_desktops')).toBe('3');
  return { session, run };
}
type Kde = Awaited<ReturnType<typeof startKde>>;

/** Gives the person's own window a title and the focus, and returns its X11 id. */
async function personsWindow(world: World, { run }: Kde): Promise<string> {
  await world.person.evaluate((await world.person.tabs())[0]!, 'document.title = "Résumé  - 日本"');
  await expect.poll(() => run('wmctrl', '-u', '-l')).toContain('日本');
  const [id] = (await run('wmctrl', '-l')).split(' ');
  await run('wmctrl', '-i', '-a', id!);
  await expect.poll(() => run('xdotool', 'getactivewindow')).toBe(String(Number(id)));
  return id!;
}

test("KWin's desktops and windows are listed from 0, here and through the helper", async ({ ownWorld, skip }) => {
  skip(missing.length > 0, WHY);
  const kde = await startKde();
  const world = await ownWorld({ link: 'cdp', xDisplay: kde.session.DISPLAY });
  const id = await personsWindow(world, kde);
  await kde.run('wmctrl', '-i', '-r', id, '-t', '2');
  await kde.run('wmctrl', '-s', '2');
  await expect.poll(() => kde.run('qdbus', 'org.kde.KWin', '/KWin', 'currentDesktop')).toBe('3');
  const seen = {
    kde_available: true,
    current_desktop_index: 2,
    current_desktop_id: expect.stringMatching(/^[\da-f-]{36}$/),
    desktop_count: 3,
    windows: [
      {
        x11_window_id: id,
        desktop_index: 2,
        wm_class: expect.stringMatching(/\.\S*chrom\S*$/i),
        title: expect.stringMatching(/^Résumé - 日本 - /),
      },
    ],
    issues: [],
  };
  const noSession = { DBUS_SESSION_BUS_ADDRESS: `unix:path=${world.folder}/none` };

  const inside = await world.surf(['kde.spaces'], { env: { ...kde.session, LC_ALL: 'C' } });
  expect(inside.json).toMatchObject({ ...seen, source: 'local' });
  const outside = await world.surf(['tab.list', '--with-kde', '--json'], { env: noSession });
  expect(outside.json).toMatchObject({
    tabs: [{ kde: { desktop_index: null, window_match_confidence: 'none' } }],
    kde: { issues: ['kde_dbus_unavailable', 'wmctrl_failed'] },
  });

  const helper = world.start(['kde.helper', '--port', '0'], { env: kde.session });
  const { port, url_file } = JSON.parse((await helper.printed('stdout', /.*\n/))[0]);
  const address = readFileSync(url_file, 'utf8').trim();
  expect([url_file, statSync(url_file).mode & 0o777]).toEqual([join(world.paths.home, 'kde-helper-url'), 0o600]);
  const placed = [{ kde: { desktop_index: 2, x11_window_id: id, window_match_confidence: 'title' } }];
  for (const url of [undefined, `http://127.0.0.1:${port}`, address]) {
    const env = { ...noSession, SURF_KDE_HELPER_URL: url };
    expect((await world.surf(['tab.list', '--with-kde', '--json'], { env })).json).toMatchObject({
      schema: 'surf.tab_list_with_kde.v1',
      source: 'helper',
      tabs: placed,
      kde: seen,
    });
  }
  // The original tool's clients add a route to the address in the file.
  const body = JSON.stringify({ tabs: await world.call('tab.list') });
  const annotated = await fetch(`${address}/annotate-tabs`, { method: 'POST', body });
  expect(await annotated.json()).toMatchObject({ tabs: placed });
  expect(await (await fetch(`${address}/windows`)).json()).toMatchObject({ windows: seen.windows });
  expect((await fetch(`http://127.0.0.1:${port}/windows`)).status).toBe(401);

  helper.child.kill('SIGTERM');
  await helper.done;
  expect(existsSync(url_file)).toBe(false);
});

test.for([
  ['cdp', 'the engine'],
  ['extension', 'the helper'],
] as const)(
  "over %s, %s puts a reviewer window on its desktop, where it answers, and the person's desktop and focus stay",
  async ([link, mover], { ownWorld, skip, prompt }) => {
    skip(missing.length > 0, WHY);
    const kde = await startKde();
    const env = mover === 'the engine' ? kde.session : {};
    const world = await ownWorld({ link, xDisplay: kde.session.DISPLAY, env });
    if (mover === 'the helper')
      await world.start(['kde.helper', '--port', '0'], { env: kde.session }).printed('stdout', /\n/);
    const own = await personsWindow(world, kde);
    const desktops = async () => (await kde.run('wmctrl', '-l')).split('\n').map((line) => line.split(/ +/)[1]);
    const bind = (name: string, desktop?: string) =>
      world.surf(['bind', name, '--create-tab'], { env: { BROWSER_ORACLE_REVIEWER_KDE_DESKTOP: desktop } });

    expect(await bind('mustard')).toMatchObject({ code: 0, stderr: '' });
    await expect.poll(desktops).toEqual(['0', '1']);
    expect(await bind('pepper', '2')).toMatchObject({ code: 0, stderr: '' });
    await expect.poll(desktops).toEqual(['0', '1', '2']);
    const asked = await world.surf(['ask', prompt, '--project', 'mustard']);

    expect([asked.stdout, await desktops()]).toEqual([`You said: ${prompt}\n`, ['0', '1', '2']]);
    expect(await kde.run('xdotool', 'get_desktop', 'getactivewindow')).toBe(`0\n${Number(own)}`);
  },
);
