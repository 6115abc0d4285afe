import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { pathWith } from '../cli/shell.ts';
import { httpOf } from '../http/support.ts';
import { cleanEnv, startSurf } from '../support/cli.ts';
import { gate, isFullRun, MARKED, say } from '../support/fixtures.ts';
import { fetchNode, findNode } from '../support/peers.ts';
import { startWorld, type World } from '../support/world.ts';

const LTS = 26;
const root = resolve(import.meta.dirname, '../..');
const gitUrl = `git+file://${root}`;
const scratch = mkdtempSync(join(tmpdir(), 'surf-test-'));
const tarball = join(scratch, 'surf.tgz');
/** `npm test` passes its own settings down, and a person's shell has none of them. */
const shellEnv = Object.fromEntries(
  Object.entries(cleanEnv).filter(([name]) => !/^npm_(?!config_(registry|cache|userconfig)$)/.test(name)),
);
/** The registry may be behind a proxy. */
const { NODE_EXTRA_CA_CERTS } = process.env;

const run = async (cwd: string, program: string, args: string[], env = {}) =>
  (await promisify(execFile)(program, args, { cwd, env: { ...shellEnv, ...env } })).stdout;
const install = (cwd: string, args: string[], env = {}) =>
  run(cwd, 'npm', ['install', '--prefer-offline', '--no-audit', '--prefix', cwd, ...args], {
    NODE_EXTRA_CA_CERTS,
    ...env,
  });

function newFolder(files: Record<string, string> = {}): string {
  const folder = mkdtempSync(join(scratch, 'a folder '));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

/** The tarball, as if it had been built just now. */
async function laterBuild(): Promise<string> {
  const folder = newFolder();
  await run(folder, 'tar', ['xf', tarball]);
  const now = `${Date.now()}`;
  for (const stamped of ['shared', 'cli-full', 'daemon', 'worker'].map((name) =>
    join(folder, `package/dist/${name}.cjs`),
  ))
    writeFileSync(stamped, readFileSync(stamped, 'utf8').replace(/(?<="builtAt": )\w+/, now));
  await run(folder, 'tar', ['cf', 'later.tar', 'package']);
  return join(folder, 'later.tar');
}

let packed: { filename: string; size: number; files: { path: string }[] };

beforeAll(async () => {
  [packed] = JSON.parse(await run(root, 'npm', ['pack', '--json', '--ignore-scripts', '--pack-destination', scratch]));
  await run(scratch, 'mv', [packed.filename, tarball]);
});
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

test('the tarball holds the build, its source maps, its notices and the manual', () => {
  const entries = new Set(packed.files.map(({ path }) => path.split('/')[0]!));

  expect([...entries].toSorted().join(' ')).toBe(
    'CHANGELOG.md CONTRIBUTING.md LICENSE README.md compose.yaml dist docs package.json pi skills workflows',
  );
  expect(packed.size).toBeLessThan(12_000_000);
  expect(packed.files.map(({ path }) => path)).toEqual(
    expect.arrayContaining(['dist/cli.cjs.map', 'dist/client.cjs.map', 'dist/dashboard.js.map']),
  );
  const notices = readFileSync(join(root, 'dist/THIRD-PARTY-NOTICES.txt'), 'utf8');
  expect(notices).toMatch(/^commander \S+ \(MIT\)[^]+Permission is hereby granted[^]+^react \S+ \(MIT\)/m);
  expect(notices).toMatch(/^bullmq \d/m);
  expect(notices).not.toMatch(/^(hono|playwright-core) \d/m);
});

const ways = [
  { from: 'the tarball', source: [tarball], major: 20 },
  { from: 'a git URL', source: ['--install-links', gitUrl], major: LTS },
].slice(0, isFullRun ? undefined : 1);

describe.for(ways)('installed from $from, on Node $major', ({ source, major }) => {
  const node = fetchNode(major) ?? findNode(major);
  const prefix = newFolder();
  const dist = join(prefix, 'lib/node_modules/surf-engine/dist');
  const PATH = [join(prefix, 'bin'), dirname(node ?? process.execPath), process.env.PATH].join(':');
  let world: World;

  describe.runIf(node)('surf', () => {
    beforeAll(async () => {
      await install(prefix, ['--global', ...source], { PATH });
      world = await startWorld({ dist, node, link: 'extension', pristine: true });
      return () => world.stop();
    }, 400_000);

    test('is on PATH, and answers a round through the extension', async () => {
      expect(await run(prefix, 'surf', ['ask', 'Installed?'], { ...world.env, PATH })).toBe('You said: Installed?\n');
      expect(world.sends('Installed?')).toHaveLength(1);
    });

    test('serves the dashboard and the queues, with their scripts', async () => {
      const { origin, token } = await httpOf(world);
      const get = (url: URL) => fetch(url, { headers: { authorization: `Bearer ${token}` } });

      for (const page of [new URL(origin), new URL('/queues', origin)]) {
        const html = await (await get(page)).text();
        const base = new URL(/<base href="(.*?)"/.exec(html)?.[1] ?? '', page);
        const script = await get(new URL(/<script[^>]* src="(.*?)"/.exec(html)![1]!, base));
        expect([script.status, script.headers.get('content-type')]).toEqual([200, expect.stringMatching(/javascript/)]);
      }
    });

    test('runs a built-in workflow', async () => {
      const args = ['do', 'summarize', '--urls', 'https://chatgpt.com/', '--prompt', 'Sum up.'];

      expect(await world.surf(args)).toMatchObject({ code: 0, stdout: expect.stringContaining('You said: Sum up.') });
      expect(world.sends('Sum up.')).toHaveLength(1);
    });

    test.runIf(isFullRun)(
      'takes a new build over a round in progress, and keeps its host and its service',
      async () => {
        const env = { HOME: world.folder, XDG_CONFIG_HOME: '' };
        const service = (await world.surf(['service', 'install', '--json'], { env })).json.file;
        const { open, pause } = gate();
        world.site.script('Upgrade.', { steps: [say('Before, '), pause, say('after.'), MARKED] });
        const id = await world.ask('Upgrade.');
        await expect.poll(async () => (await world.status(id)).step).toBe('awaiting');

        await install(prefix, ['--global', await laterBuild()], { PATH });
        const { stderr } = await world.surf(['up']);
        open();

        expect(stderr).toContain('older build');
        expect(await world.settled(id)).toMatchObject({ response: 'Before, after.' });
        expect(world.sends('Upgrade.')).toHaveLength(1);
        const launcher = /^ExecStart=\S+ "(.+)"/m.exec(readFileSync(service, 'utf8'))![1]!;
        expect(readFileSync(launcher, 'utf8')).toContain(join(dist, 'cli.cjs'));
        const { checks } = (await world.surf(['doctor', '--json'])).json;
        expect(checks).toContainEqual(expect.objectContaining({ name: 'host', ok: true }));
        expect(checks.filter(({ ok }: { ok: boolean }) => !ok)).toEqual([]);
      },
    );

    // On a Mac a browser is found outside PATH.
    test.runIf(process.platform === 'linux').for([
      ['up', 'apt-get install redis-server'],
      ['doctor', 'apt-get install chromium'],
    ])('%s, on a bare machine, says: %s', async ([command, advice]) => {
      const folder = newFolder();
      const env = { PATH: pathWith(folder), SURF_HOME: join(folder, 'home'), SURF_CHROME: undefined };

      const { code, stdout, stderr } = await startSurf([command!], { dist, node, env }).done;

      expect([code, stdout + stderr]).toEqual([1, expect.stringContaining(advice!)]);
    });
  });
});

test('a project that depends on the tarball can import it, require it and check its types', async () => {
  const typed = `import { connect } from 'surf-engine';
    export const answer: Promise<string> = connect().then(async (surf) => {
      // @ts-expect-error
      await surf.call('ask', { promt: 'Hello' });
      return (await surf.ask('Hello')).response;
    });`;
  const project = newFolder({
    'package.json': '{}',
    'tsconfig.json': JSON.stringify({ compilerOptions: { strict: true, noEmit: true, module: 'node16', types: [] } }),
    'typed.mts': typed,
    'typed.cts': typed,
    'main.mjs': `import { createRequire } from 'node:module';
      import { connect } from 'surf-engine';
      console.log(typeof connect, createRequire(import.meta.url)('surf-engine').connect === connect);`,
  });
  await install(project, [tarball]);

  expect(await run(project, process.execPath, ['main.mjs'])).toBe('function true\n');
  expect(await run(project, join(root, 'node_modules/.bin/tsc'), []).catch(({ stdout }) => `Failed: ${stdout}`)).toBe(
    '',
  );
});

test.runIf(isFullRun)('a global install from git that npm would leave broken is refused, with the cure', async () => {
  const prefix = newFolder();

  await expect(install(prefix, ['--global', gitUrl])).rejects.toThrow('add --install-links');
  expect(existsSync(join(prefix, 'bin/surf'))).toBe(false);
});
