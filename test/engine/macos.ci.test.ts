import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, vi } from 'vitest';
import { isAlive } from '../../src/home/processes.ts';
import { killHost } from '../support/extension.ts';
import { isFullRun, test } from '../support/fixtures.ts';
import { stalledRound } from '../support/stories.ts';
import { fakePs, heartbeats, isLinux, macEnvironment, redisServersOf, replace, roles } from './support.ts';

describe.runIf(isLinux)('on a stand-in for macOS', () => {
  test.for(isFullRun ? (['refused', 'hangs', 'absent'] as const) : (['refused'] as const))(
    'where ps %s, a round outlives the death of each process, and down ends them all',
    async (state, { ownWorld, prompt }) => {
      const world = await ownWorld({ env: macEnvironment(fakePs(state).PATH) });
      const { id, goOn } = await stalledRound(world, prompt);
      const waiting = world.surf(['result', id, '--wait']);

      for (const role of roles) await replace(world, role);
      if (isFullRun) {
        // Its new supervisor is not its parent.
        await replace(world, 'supervisor');
        await replace(world, 'worker', 'SIGSTOP');
      }
      goOn();

      expect(await waiting).toMatchObject({ code: 0, stdout: `You said: ${prompt}\n` });
      expect(world.sends(prompt)).toHaveLength(1);
      expect(redisServersOf(world)).toEqual([world.processOf('redis')!.pid]);
      const running = roles.map((role) => world.processOf(role)!);
      expect(running.map(({ pid, lock }) => existsSync(`${lock}.${pid}`))).not.toContain(false);
      expect((await world.surf(['down'])).code).toBe(0);
      expect(running.map(isAlive)).not.toContain(true);
    },
  );

  test.runIf(isFullRun)(
    'where ps is refused, a managed browser outlives the daemon, and quits',
    async ({ ownWorld, prompt }) => {
      const world = await ownWorld({ managed: true, cold: true, env: macEnvironment(fakePs('refused').PATH) });
      // A Mac always has a screen, and this machine may not. Linux's Chromium cannot use so long a TMPDIR.
      const launcher = world.env.SURF_CHROME!;
      writeFileSync(
        launcher,
        readFileSync(launcher, 'utf8').replace(/^exec (.+) "\$@"/m, 'TMPDIR=/tmp exec $1 --headless "$$@"'),
      );
      await world.surf(['up']);
      const { id, goOn, whole } = await stalledRound(world, prompt);
      const browser = world.processOf('browser')!;

      await replace(world, 'daemon');
      goOn();

      expect(await world.settled(id)).toMatchObject(whole);
      expect([world.sends(prompt).length, world.processOf('browser')]).toEqual([1, browser]);
      expect((await world.surf(['down', '--browser'])).code).toBe(0);
      await expect.poll(() => isAlive(browser)).toBe(false);
    },
  );

  test.runIf(isFullRun)('an idle engine runs no ps', async ({ ownWorld, prompt }) => {
    const ps = fakePs('works');
    const world = await ownWorld({ env: macEnvironment(ps.PATH) });
    await world.ended(await world.ask(prompt));
    await heartbeats(world, 2);
    const before = ps.runs();

    await heartbeats(world, 8);

    expect(ps.runs()).toBe(before);
  });

  test.runIf(isFullRun)(
    'a new native host keeps the tab although ps has broken',
    async ({ ownWorld, prompt, onTestFinished }) => {
      const ps = fakePs('works');
      const env = macEnvironment(ps.PATH);
      // The browser, and so its host, has this process's environment.
      vi.stubEnv('PATH', env.PATH).stubEnv('NODE_OPTIONS', env.NODE_OPTIONS);
      onTestFinished(() => void vi.unstubAllEnvs());
      const world = await ownWorld({ link: 'extension', env });
      const { id, goOn, whole } = await stalledRound(world, prompt);
      const tabs = await world.person.tabs();
      expect(ps.runs()).toBeGreaterThan(0);

      ps.set('refused');
      killHost(world.paths);
      await expect.poll(async () => (await world.timeline(id)).at(-1)?.event).toBe('conversation.reopened');

      expect(await world.person.tabs()).toHaveLength(tabs.length);
      goOn();
      expect(await world.settled(id)).toMatchObject(whole);
    },
  );
});
