import { rmSync } from 'node:fs';
import type { EngineView } from '../contract/views.ts';
import { build } from '../contract/wire.ts';
import { ProcessFile, type Role } from '../home/processes.ts';
import { localProfileNames } from '../home/profiles.ts';
import { supervisorFile } from '../home/supervisor-lock.ts';
import { reachStore } from '../store/connection.ts';
import { readMachines } from '../store/fleet.ts';
import { runErrand } from '../store/queues.ts';
import { loadRound } from '../store/records.ts';
import { countRounds } from '../store/statistics.ts';
import type { Call, Handler } from './context.ts';
import { assertStoreIsSafe } from './dispatch.ts';
import { announcePresence } from './fleet.ts';
import { ownProfile } from './profile-choice.ts';
import { viewRound } from './view.ts';

const PING_TIMEOUT_MS = 2000;
const START_TIMEOUT_MS = 20_000;
const REAP_TIMEOUT_MS = 120_000;

const succeeds = (work: Promise<unknown>): Promise<boolean> =>
  work.then(
    () => true,
    () => false,
  );

async function viewEngine({ paths, store, machine, settings, hub }: Call): Promise<EngineView> {
  const connected = await succeeds(reachStore(store, PING_TIMEOUT_MS));
  const [healthy, rounds] = connected
    ? await Promise.all([succeeds(runErrand(store, machine, 'ping', PING_TIMEOUT_MS)), countRounds(store)])
    : [false, {}];
  const pidOf = (role: Role): number | null => ProcessFile.of(paths, role).living()?.pid ?? null;
  const worker = pidOf('worker');
  return {
    version: build.version,
    home: paths.home,
    socket: paths.socket,
    healthy,
    supervisor: { pid: supervisorFile(paths).living()?.pid ?? null },
    daemon: { pid: process.pid },
    workers: worker === null ? [] : [{ pid: worker }],
    redis: { pid: settings.redisUrl ? null : pidOf('redis'), connected },
    browser: {
      kind: settings.cdpUrl ? 'cdp' : 'managed',
      connected: !!hub.browserOf(machine).connected,
      pid: settings.cdpUrl ? null : pidOf('browser'),
    },
    rounds,
  };
}

export const status: Handler<'status'> = async ({ id }, call) =>
  id === undefined ? viewEngine(call) : viewRound(call.store, (await loadRound(call.store, id)).round);

export const up: Handler<'up'> = async (_, call) => {
  await assertStoreIsSafe(call);
  rmSync(call.paths.draining, { force: true });
  await announcePresence(call, call.hub);
  await runErrand(call.store, call.machine, 'ping', START_TIMEOUT_MS);
  return viewEngine(call);
};

export const dashboard: Handler<'dashboard'> = async (_, { dashboardUrl }) => ({ url: await dashboardUrl() });

export const reap: Handler<'reap'> = async (_, { store, machine }) =>
  (await runErrand(store, machine, 'reap', REAP_TIMEOUT_MS))!;

/** A machine that only submits has no browser to reach, unless it is the only machine. */
export const reachBrowser: Handler<'reach-browser'> = async (_, call) => {
  const own = localProfileNames(call);
  const othersHaveOne = (await readMachines(call.store)).some(({ profiles }) => profiles.length > 0);
  const reach = async (profile: string): Promise<string> => {
    const { cdp } = await call.hub.browserOf(profile).link();
    return (await cdp.call<{ product: string }>('Browser.getVersion')).product;
  };
  const products = await Promise.all(
    (own.length > 0 || othersHaveOne ? own : [await ownProfile(call, undefined)]).map(reach),
  );
  return { product: products[0] ?? null };
};
