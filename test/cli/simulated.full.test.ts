import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { expect } from 'vitest';
import { startSurf } from '../support/cli.ts';
import { isFullRun } from '../support/fixtures.ts';
import { jsonLines, onTerminal, start, SURF, test } from './shell.ts';

/** With `folder` as TMPDIR, that is where the throwaway home and profile are, and what their browser is started with. */
const leftIn = (folder: string) => [
  ...readdirSync(folder).filter((name) => name.startsWith('surf-sim-')),
  ...execFileSync('ps', ['-Aww', '-o', 'args='], { encoding: 'utf8' })
    .split('\n')
    .filter((command) => command.includes(`${folder}/surf-sim-`)),
];

test('demo runs its rounds, says what to do next, and leaves nothing behind', async ({ folder, home }) => {
  const { stdout, code } = await startSurf(['demo'], { env: { SURF_HOME: home, TMPDIR: folder } }).done;

  expect(stdout).toMatch(/A \*\*Bloom filter\*\*[^]+Timsort\.[^]+8 sends for 8 rounds[^]+npm link[^]+surf setup/);
  expect(stdout).toMatch(/Danube.+\n.+coolingDown[^]+1970.+\n.+rollingOver[^]+kill -9.+\n.+ten\.\n.+recovering/);
  expect([code, existsSync(home)]).toEqual([0, false]);
  await expect.poll(() => leftIn(folder)).toEqual([]);
});

test.runIf(isFullRun)(
  'demo on a terminal keeps its dashboard open until Ctrl-C, then clears up',
  async ({ folder, home }) => {
    const demo = start(onTerminal([...SURF, 'demo']), { env: { SURF_HOME: home, TMPDIR: folder } });
    try {
      await expect.poll(() => demo.output.stdout, { timeout: 80_000 }).toMatch(/until Ctrl-C: \S+\s/);
      const [, url] = /until Ctrl-C: (\S+)/.exec(demo.output.stdout)!;
      expect((await fetch(url!.replace('/?', '/healthz?'))).status).toBe(200);
    } finally {
      demo.child.stdin.write('\x03');
    }

    expect((await demo.done).code).toBe(0);
    await expect.poll(() => leftIn(folder)).toEqual([]);
  },
);

test('demo clears up when its reader goes away', async ({ folder, home }) => {
  const demo = startSurf(['demo'], { env: { SURF_HOME: home, TMPDIR: folder } });
  await demo.printed('stdout', /Starting/);

  demo.child.stdout.destroy();

  expect((await demo.done).code).toBe(130);
  await expect.poll(() => leftIn(folder)).toEqual([]);
});

test('sim answers another shell, and clears up when its terminal closes', async ({ folder, home }) => {
  const sim = startSurf(['sim', '--skin', 'classic', '--json'], { env: { SURF_HOME: home, TMPDIR: folder } });
  try {
    const [opening] = await sim.printed('stdout', /.+\n/);
    const env = { SURF_HOME: home, SURF_CDP_URL: JSON.parse(opening).cdp_url };

    expect((await startSurf(['ask', 'Hello'], { env }).done).stdout).toBe('You said: Hello\n');
    expect(leftIn(folder)).not.toEqual([]);
  } finally {
    await startSurf(['down'], { env: { SURF_HOME: home } }).done;
    sim.child.kill('SIGHUP');
  }

  expect(jsonLines((await sim.done).stdout).slice(1)).toEqual([{ received: expect.stringMatching(/^Hello\n/) }]);
  await expect.poll(() => leftIn(folder)).toEqual([]);
});
