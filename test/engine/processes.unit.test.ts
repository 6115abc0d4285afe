import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, readFileSync } from 'node:fs';
import { uptime } from 'node:os';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { isLinux, fakePs, scratchFolder, type PsState } from './support.ts';

const realPlatform = process.platform;
afterEach(() => {
  Object.defineProperty(process, 'platform', { value: realPlatform });
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

/** The modules as a process that has just started has them. */
async function freshModules() {
  vi.resetModules();
  return { ...(await import('../../src/home/processes.ts')), ...(await import('../../src/home/process-identity.ts')) };
}

function onMac(state: PsState) {
  const ps = fakePs(state);
  vi.stubEnv('PATH', ps.PATH);
  Object.defineProperty(process, 'platform', { value: 'darwin' });
  return ps;
}

function startSleeper(...descriptors: number[]) {
  const child = spawn('sleep', ['600'], { stdio: ['ignore', 'ignore', 'ignore', ...descriptors] });
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}

/** The signals that are sent from now on, leaving out checks. */
function sentSignals() {
  const { mock } = vi.spyOn(process, 'kill');
  return () => mock.calls.filter(([, name]) => name !== 0);
}

describe.runIf(isLinux)('without /proc', () => {
  test.for(['refused', 'absent', 'hangs'] as const)(
    'when ps %s, a process is neither taken for dead nor signalled, until it ends',
    async (state) => {
      const ps = onMac('works');
      const child = startSleeper();
      const id = (await freshModules()).processIdOf(child.pid!)!;
      ps.set(state);
      const { isAlive, signal, terminate } = await freshModules();
      const sent = sentSignals();

      signal(id, 'SIGKILL');
      await terminate(id, 0, true);
      expect([isAlive(id), sent()]).toEqual([true, []]);

      child.kill('SIGKILL');
      await once(child, 'exit');
      expect(isAlive(id)).toBe(false);
    },
  );

  test('a watched process costs one ps, in any locale and zone, and can be ended after ps breaks', async () => {
    const ps = onMac('works');
    const child = startSleeper();
    const id = (await freshModules()).processIdOf(child.pid!)!;
    vi.stubEnv('TZ', 'Pacific/Auckland').stubEnv('LC_ALL', 'nl_NL.UTF-8');
    const { isAlive, signal } = await freshModules();

    expect([isAlive(id), isAlive(id), isAlive(id), ps.runs()]).toEqual([true, true, true, 2]);
    ps.set('refused');
    signal(id, 'SIGKILL');
    expect(await once(child, 'exit')).toEqual([null, 'SIGKILL']);
  });

  test('an id that was made while ps was refused is settled once it works', async () => {
    const ps = onMac('refused');
    const { pid } = startSleeper();
    const { processIdOf, examine } = await freshModules();
    const id = processIdOf(pid!)!;
    const earlier = { pid: pid!, started: `before ${new Date(Date.now() - 20_000).toISOString()}` };

    expect([id, earlier].map(examine)).toEqual(['unknown', 'unknown']);
    ps.set('works');
    expect([id, earlier].map(examine)).toEqual(['alive', 'dead']);
  });

  test('a pid from before the last boot is dead, even with ps refused', async () => {
    onMac('refused');
    const { examine } = await freshModules();
    const dayBeforeBoot = new Date(Date.now() - (uptime() + 86_400) * 1000).toISOString();
    for (const started of [`before ${dayBeforeBoot}`, 'Mon Jan  1 10:00:00 2018'])
      expect(examine({ pid: process.pid, started })).toBe('dead');
  });

  test('EPERM is no death, and a zombie is', async () => {
    onMac('works');
    const { processIdOf, examine } = await freshModules();
    const child = startSleeper();
    const id = processIdOf(child.pid!)!;
    vi.spyOn(process, 'kill').mockImplementation(() => {
      throw Object.assign(new Error('Refused.'), { code: 'EPERM' });
    });
    expect(examine(id)).toBe('alive');

    // It cannot be reaped until this function yields.
    child.kill('SIGKILL');
    while (!readFileSync(`/proc/${id.pid}/stat`, 'utf8').includes(') Z '));
    expect(examine(id)).toBe('dead');
  });

  test('a lock tells its holder from another process with that pid, and needs no ps', async () => {
    const ps = onMac('works');
    const { createIdentityLock, examine } = await freshModules();
    const folder = scratchFolder();
    const ids = [true, false].map((isHolder) => {
      const lock = createIdentityLock(folder)!;
      const { pid } = isHolder ? startSleeper(lock.descriptor) : startSleeper();
      closeSync(lock.descriptor);
      return lock.assignTo(pid!);
    });

    expect([ids.map(examine), ps.runs()]).toEqual([['alive', 'dead'], 0]);
  });
});

test.for([0, -1, 1.5, Number.NaN])('%s is the pid of no process', async (pid) => {
  const { isAlive, processIdOf } = await freshModules();
  expect([isAlive({ pid, started: '' }), processIdOf(pid)]).toEqual([false, undefined]);
});
