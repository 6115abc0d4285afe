import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { exchange } from '../../src/client/exchange.ts';
import { stopEngine } from '../../src/client/lifecycle.ts';
import type { RoundView } from '../../src/contract/rounds/views.ts';
import { build } from '../../src/contract/protocol.ts';
import { pathsOf } from '../../src/home/paths.ts';
import { ProcessFile, signal, terminate, type Role } from '../../src/home/processes.ts';
import { managedBrowsers } from '../../src/home/profiles.ts';
import { loadConfiguration } from '../../src/home/settings.ts';
import { supervisorFile } from '../../src/home/supervisor-lock.ts';
import type { Conditions } from '../../src/simulator/conditions.ts';
import { Person, setDownloadFolder, startBrowser, writeLauncher, type LauncherOptions } from './browser.ts';
import { DIST, startSurf, type RunOptions } from './cli.ts';
import { installExtension } from './extension.ts';
import { startRelay } from './relay.ts';

export const simulator = (): typeof import('../../src/simulator/index.ts') =>
  createRequire(import.meta.url)(join(DIST, 'src/simulator/index.cjs'));

/** The times that would otherwise make a test take minutes. */
export const shortTimes = {
  SURF_ACCOUNT_SPACING_SECONDS: '0',
  SURF_SENTINEL_GRACE_SECONDS: '2',
  SURF_RATE_LIMIT_WAIT_SECONDS: '1',
  SURF_PAGE_TIMEOUT_SECONDS: '12',
  SURF_FREEZE_SECONDS: '5',
  SURF_REAP_SECONDS: '0.4',
};

/** The round and recovery tests run once with each: see vitest.config.ts. */
export const usualLink = process.env.SURF_TEST_LINK === 'extension' ? 'extension' : 'cdp';

/** SURF_TEST_MANAGED=extension or pipe runs a test of a given browser on a managed one instead. */
const usualManagedLink = process.env.SURF_TEST_MANAGED === 'pipe' ? 'pipe' : 'extension';

export interface WorldOptions {
  conditions?: Partial<Conditions>;
  /** Instead of `shortTimes`. */
  times?: Record<string, string>;
  env?: Record<string, string | undefined>;
  /** How the engine reaches the browser that it is given. */
  link?: 'cdp' | 'extension';
  /** More rules for that browser's resolver, such as `MAP news.example 127.0.0.1:8080`. */
  hostRule?: string;
  /** The folder of another extension for that browser to load, beside ours. */
  otherExtension?: string;
  /** An X display for that browser, which otherwise has no window. */
  xDisplay?: string;
  /** The engine starts the browser, rather than being given one. */
  managed?: boolean | LauncherOptions;
  /** The engine reaches its browser over `cable`. */
  relayed?: boolean;
  /** Leave the engine for the test to start. */
  cold?: boolean;
  /** Without the preload that lets `sabotage` work. */
  pristine?: boolean;
  /** Tabs wait for the next round, as they do for users. SURF_TEST_WARM=1 runs any test so. */
  warm?: boolean;
  /** The browser saves downloads in the world's `Downloads` folder, and not in the real user's. */
  keepsDownloads?: boolean;
  dist?: string;
  node?: string;
}

export type World = Awaited<ReturnType<typeof startWorld>>;

/** A simulated site, a real browser that can reach nothing else, and a real engine in a home of its own. */
export async function startWorld({
  conditions,
  times = shortTimes,
  env: extra,
  link = usualLink,
  hostRule,
  otherExtension,
  xDisplay,
  managed = !!process.env.SURF_TEST_MANAGED,
  relayed,
  cold,
  pristine,
  warm = !!process.env.SURF_TEST_WARM,
  keepsDownloads,
  dist,
  node,
}: WorldOptions = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'surf-test-'));
  const sabotageDir = join(folder, 'sabotage');
  mkdirSync(sabotageDir);
  const site = await simulator().startSimulator(conditions);
  const home = { SURF_HOME: extra?.SURF_HOME ?? join(folder, 'home') };
  // A second site on loopback, for frames from another origin.
  const rules = ['MAP elsewhere.test 127.0.0.1', hostRule ?? [], 'MAP *'].flat().join(', ');
  const flags = site.browserFlags.map((flag: string) => flag.replace('MAP *', rules));
  if (link === 'extension')
    flags.push(
      (await installExtension(join(folder, 'profile'), pathsOf(await loadConfiguration(home)), {
        env: home,
        dist,
        node,
      })) + (otherExtension ? `,${otherExtension}` : ''),
    );
  if (keepsDownloads) setDownloadFolder(join(folder, managed ? 'home/browser' : 'profile'), join(folder, 'Downloads'));
  const launch = () => startBrowser(join(folder, 'profile'), flags, xDisplay);
  let given = managed ? undefined : await launch();
  const cable = relayed ? await startRelay(() => Number(new URL(given!.url).port)) : undefined;
  const env: Record<string, string | undefined> = {
    ...home,
    SURF_DESKTOP_NOTIFICATIONS: '0',
    // A page reads the site's conditions as it loads, so a test that changes them needs each round to load its own.
    ...(!warm && { SURF_WARM_TAB_SECONDS: '0' }),
    ...(given
      ? link === 'cdp' && { SURF_CDP_URL: cable ? `http://127.0.0.1:${cable.port}` : given.url }
      : { SURF_CHROME: writeLauncher(folder, flags, { link: usualManagedLink, ...(managed as LauncherOptions) }) }),
    ...(!pristine && {
      NODE_OPTIONS: `--require ${join(import.meta.dirname, 'saboteur.cjs')}`,
      SABOTAGE_DIR: sabotageDir,
    }),
    ...times,
    ...extra,
  };
  const paths = pathsOf(await loadConfiguration(env));
  const processOf = (role: Role | 'supervisor') =>
    role === 'supervisor'
      ? supervisorFile(paths).living()
      : role === 'browser' && given
        ? given.process
        : ProcessFile.of(paths, role).living();
  const person = new Person(() => ({
    browser: processOf('browser')!,
    profileDir: given ? join(folder, 'profile') : paths.browserProfile,
  }));
  const children = new Set<ReturnType<typeof startSurf>>();
  let redis: Redis | undefined;

  const start = (args: string[], options: RunOptions = {}) => {
    const running = startSurf(args, { cwd: folder, dist, node, ...options, env: { ...env, ...options.env } });
    children.add(running);
    void running.done.then(() => children.delete(running));
    return running;
  };

  /** Straight to the daemon's socket, which is quicker than a process. It waits out a restart, and starts nothing. */
  async function call(command: string, input: object = {}): Promise<any> {
    for (const until = Date.now() + 90_000; Date.now() < until; await sleep(50)) {
      const ending = await exchange(paths.socket, { command, input, caller: { build, settings: {} } }, () => {});
      if (typeof ending === 'string') continue;
      if ('result' in ending) return ending.result;
      if (!['redis_unavailable', 'dispatch_unconfirmed'].includes(ending.error.code))
        throw new Error(`[${ending.error.code}] ${ending.error.message}`);
    }
    throw new Error(`The engine did not answer ${command}.`);
  }

  const world = {
    folder,
    env,
    paths,
    site,
    person,
    cable,
    link,
    start,
    call,
    processOf,
    surf: (args: string[], options?: RunOptions) => start(args, options).done,
    /** Queues a round and returns its id. */
    ask: async (prompt: string, input: object = {}): Promise<string> =>
      (await call('ask', { prompt, request_id: crypto.randomUUID().replaceAll('-', ''), ...input })).id,
    status: (id: string): Promise<RoundView> => call('status', { id }),
    /** The round once it has ended or needs a person. */
    settled: (id: string): Promise<RoundView> => call('result', { id, wait: true }),
    ended: (id: string): Promise<RoundView> => call('result', { id, wait: true, patient: true }),
    timeline: async (id: string): Promise<{ event: string; step: string; detail: string | null; at: string }[]> =>
      (await call('show', { id })).timeline,
    /** What the site's ledger has of this prompt. */
    sends: (prompt: string) => site.ledger.filter(({ text }) => text.startsWith(`${prompt}\n\n`)),

    signal(role: Role | 'supervisor', name: NodeJS.Signals) {
      const target = processOf(role);
      if (target) signal(target, name, role === 'browser');
      return target;
    },

    /** As a person would, with the browser that the engine was given. A managed one is killed, and left to the engine. */
    async restartBrowser() {
      if (!given) return void world.signal('browser', 'SIGKILL');
      await given.stop();
      given = await launch();
    },

    /** The next process to reach `window` signals itself there. Returns whether that has happened yet. */
    sabotage(window: string, name: 'SIGKILL' | 'SIGSTOP' = 'SIGKILL') {
      const order = join(sabotageDir, `${name}@${window}`);
      rmSync(`${order}.done`, { force: true });
      writeFileSync(order, '');
      return () => existsSync(`${order}.done`);
    },

    /** The engine's private Redis. */
    redis: () => (redis ??= new Redis({ path: paths.redisSocket }).on('error', () => {})),

    logTail: (lines = 60) =>
      (existsSync(paths.logs) ? readdirSync(paths.logs) : [])
        .map(
          (name) => `--- ${name}\n${readFileSync(join(paths.logs, name), 'utf8').split('\n').slice(-lines).join('\n')}`,
        )
        .join('\n'),

    async stop() {
      for (const { child } of children) child.kill('SIGKILL');
      redis?.disconnect();
      person.leave();
      await stopEngine(paths);
      for (const browser of managedBrowsers(paths).flatMap(({ process }) => process.living() ?? []))
        await terminate(browser, 0, true);
      cable?.close();
      await given?.stop();
      await site.close();
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };

  const started = cold ? undefined : await world.surf(['up']);
  if (started?.code) {
    const logs = world.logTail();
    await world.stop();
    throw new Error(`The engine did not start: ${started.stderr}\n${logs}`);
  }
  // Such a test expects its browser to be running.
  if (started && process.env.SURF_TEST_MANAGED) await call('tab.list');
  return world;
}
