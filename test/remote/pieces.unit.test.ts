import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, posix, win32 } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { hostPathOf, mirrorOf, unmirrored, withClientPaths } from '../../src/base/client-paths.ts';
import { takeRemoteFlags } from '../../src/cli/remote-flags.ts';
import { patternOf, UNKNOWN } from '../../src/client/remote/output-patterns.ts';
import { destinationOf, newSpace, type Space } from '../../src/client/remote/space.ts';
import { mapPaths } from '../../src/contract/map-paths.ts';
import { Session, type StartCall } from '../../src/daemon/remote/session.ts';
import { saveSettings } from '../../src/home/config-file.ts';
import { loadConfiguration, parseSettings } from '../../src/home/settings.ts';
import { travellingSettings } from '../../src/home/travelling-settings.ts';

const STAGING = '/host/remote/files/abc';
const root = `${STAGING}/job-1`;
const part = fc.constantFrom('..', '.', '', 'a', 'b c', 'é.png', 'C:', 'remote:', 'local:');
const anyPath = fc
  .tuple(fc.constantFrom('', '/', 'local:', 'D:\\', '\\\\nas\\share\\'), fc.array(part), fc.constantFrom('/', '\\'))
  .map(([start, parts, separator]) => start + parts.join(separator))
  .filter((path) => !path.startsWith('remote:/'));

test.for([
  ['/home/me', posix],
  [String.raw`C:\Users\me`, win32],
] as const)("a path of a client in %s stays in its mirror, and comes back as the client's", ([folder, system]) => {
  const property = fc.property(anyPath, (path) => {
    const whole = system.resolve(folder, path.replace(/^local:/, ''));
    // Windows takes these for a server and a share, which are no folders.
    fc.pre(!/^\\\\([^\\]+\\)?\.\.?(\\|$)/.test(whole));
    expect(`${posix.normalize(hostPathOf(path, { root, folder }))}/`.startsWith(`${root}/`)).toBe(true);
    expect(unmirrored(mirrorOf(whole), system === win32)).toBe(whole);
    const result = JSON.stringify({ path: root + mirrorOf(whole) });
    expect(JSON.parse(withClientPaths(result, STAGING, system === win32))).toEqual({ path: whole });
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('only `remote:/` leads out of the mirror, and a sentence keeps its words', () => {
  expect(hostPathOf('remote:/etc/hosts', { root, folder: '/me' })).toBe('/etc/hosts');
  expect(hostPathOf('local:remote:/x/', { root, folder: '/me' })).toBe(`${root}/me/remote:/x/`);
  const said = JSON.stringify(`Saved ${root}/C:/a.png (1/2).`);
  expect(JSON.parse(withClientPaths(said, STAGING, true))).toBe('Saved C:/a.png (1/2).');
});

test('the host may write on the client only what the client has named', () => {
  const space = { ...newSpace('s'), files: ['/repo/cat.png'], folders: ['/repo/made'] };
  for (const path of ['/repo/cat.png', '/repo/cat-2.png', '/repo/made/a/b.txt'])
    expect(destinationOf(`s${path}`, space)).toBe(path);
  for (const path of [
    '/repo/made/../.profile',
    '/repo/made-not/a',
    '/repo/cat.png.sh',
    '/repo/made//a',
    '/etc/cat.png',
  ])
    expect(() => destinationOf(`s${path}`, space), path).toThrow(expect.objectContaining({ code: 'path_escapes' }));
});

test('a folder lets in no more than it was named for', () => {
  const folder = mkdtempSync(join(tmpdir(), 'surf-space-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  symlinkSync(tmpdir(), join(folder, 'link'));
  const takenOf = (named: Partial<Space>) =>
    ['a.md', 'a.md.meta.json', 'webgpt_inflight.json', 'src/b.ts', '.git/hooks/c', 'link/d'].filter((name) => {
      try {
        return destinationOf(`s${folder}/${name}`, { ...newSpace('s'), ...named });
      } catch {
        return false;
      }
    });
  const beside = ['a.md', 'a.md.meta.json', 'webgpt_inflight.json'];

  expect(takenOf({ files: [join(folder, 'a.md')] })).toEqual(beside);
  expect(takenOf({ folders: [folder], addsTo: [folder] })).toEqual(beside);
  const fitting = (path: string) => takenOf({ patterns: [patternOf(path.replaceAll('*', UNKNOWN), folder)] });
  expect(fitting('*')).toEqual([...beside, 'src/b.ts']);
  expect(fitting('./*')).toEqual(beside);
  expect(fitting('*.md')).toEqual(beside);
  expect(fitting('src/*.ts')).toEqual(['src/b.ts']);
  expect(fitting('src/*.md')).toEqual([]);
  expect(takenOf({ folders: [folder] })).toEqual([...beside, 'src/b.ts', '.git/hooks/c']);
});

test("a command's paths are found by its declaration, under an alias and in a batch too", () => {
  const actions = JSON.stringify([
    { type: 'snap', output: '/a', selector: '/b' },
    { type: 'upload', files: ['/c'] },
  ]);
  expect(mapPaths('batch', { actions }, (path, use) => `${use.path}:${path}`).actions).toEqual([
    { type: 'snap', output: 'out:/a', selector: '/b' },
    { type: 'upload', files: ['in:/c'] },
  ]);
});

test('the remote flags go anywhere before `--`, and each needs its value', () => {
  const environment = {};
  const args = ['--remote', 'h:1', 'read', '--remote-tls', '--remote-tls-ca=c.pem', '--', '--remote'];
  expect(takeRemoteFlags(args, environment)).toEqual(['read', '--', '--remote']);
  expect(environment).toEqual({ SURF_REMOTE: 'h:1', SURF_REMOTE_TLS: '1', SURF_REMOTE_TLS_CA: 'c.pem' });
  for (const bad of [['--remote'], ['--remote', ''], ['--remote', '--json'], ['--remote=a:1', '--remote=b:1']])
    expect(() => takeRemoteFlags(bad, {})).toThrow('--remote');
});

test('an address needs its port, and a CA goes only with a proxy', () => {
  for (const SURF_LISTEN of ['0.0.0.0:4321', '[fd7a:115c:a1e0::1]:1', 'host.example:0'])
    expect(parseSettings({ SURF_LISTEN }).listen).toBe(SURF_LISTEN);
  for (const SURF_LISTEN of ['4321', ':4321', 'host', 'host:65536', '::1:80', 'tcp://host:1'])
    expect(() => parseSettings({ SURF_LISTEN })).toThrow('HOST:PORT');
  expect(parseSettings({}).listen).toBeNull();
  expect(() => parseSettings({ SURF_REMOTE: 'h:1', SURF_REMOTE_TLS_CA: '/c' })).toThrow('--remote-tls');
});

test("a client brings its rounds' settings to the host, and no key, path or engine's setting", () => {
  const given = { SURF_PROFILE: 'p', TYPESAFE_API_KEY: 'k', XDG_CONFIG_HOME: '/c', SURF_REDIS_URL: 'redis://r' };
  expect(travellingSettings(given)).toEqual({ SURF_PROFILE: 'p' });
});

test('a stored address keeps the rest of config.json, and an empty one unsets it', async () => {
  const home = mkdtempSync(join(tmpdir(), 'surf-test-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const settings = async () => (await loadConfiguration({ SURF_HOME: home })).settings;
  writeFileSync(join(home, 'config.json'), '{\n  // Mine.\n  "SURF_PROFILE": "p"\n}\n');
  await saveSettings(home, { SURF_LISTEN: 'h:1' });
  expect(await settings()).toMatchObject({ listen: 'h:1', profile: 'p' });
  await saveSettings(home, { SURF_LISTEN: '' });
  expect(await settings()).toMatchObject({ listen: null, profile: 'p' });
  expect(readFileSync(join(home, 'config.json'), 'utf8')).toContain('// Mine.');
});

test('however a session is cut, each call runs once, and its client gets each notice once and in order', async () => {
  const steps = fc.array(fc.constantFrom('notify', 'deliver', 'cut'), { maxLength: 30 });
  const property = fc.asyncProperty(steps, async (script) => {
    let onTheWay: string[] = [];
    const connect = () => ({ writable: true, write: (line: string) => onTheWay.push(line), destroy() {} }) as never;
    const session = new Session('client', connect());
    const got: unknown[] = [];
    let [runs, made] = [0, 0];
    let notify!: Parameters<StartCall>[1];
    let finish!: (outcome: { result: string }) => void;
    const start: StartCall = (_, given) => ((notify = given), runs++, new Promise((resolve) => (finish = resolve)));
    const deliver = () => got.push(...onTheWay.splice(0).map((line) => JSON.parse(line).notice?.update ?? 'outcome'));
    const cut = () => {
      onTheWay = [];
      session.attach(connect());
      session.take({ number: 1, seen: got.length }, start);
    };
    session.take({ number: 1, seen: 0 }, start);
    for (const step of script) ({ deliver, cut, notify: () => notify({ update: made++ }) })[step]();
    await Promise.resolve(finish({ result: 'done' }));
    cut();
    deliver();
    session.endCall();

    expect(session.take({ number: 1, seen: 0 }, start)).toBe(false);
    expect(Session.find(session.id, 'another client')).toBeUndefined();
    expect({ runs, got }).toEqual({ runs: 1, got: [...Array(made).keys(), 'outcome'] });
    session.end();
  });
  await fc.assert(property, { seed: 1 });
});
