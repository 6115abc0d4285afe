import { rmSync } from 'node:fs';
import type { EngineView } from '../../contract/rounds/views.ts';
import { build } from '../../contract/protocol.ts';
import { ProcessFile, type Role } from '../../home/processes.ts';
import { prefersExtension } from '../../home/profiles.ts';
import { supervisorFile } from '../../home/supervisor-lock.ts';
import { reachStore } from '../../store/connection.ts';
import { owedFiles, readPartialDelivery } from '../../store/output-files.ts';
import { runErrand } from '../../store/queues.ts';
import { loadRound } from '../../store/records.ts';
import { countRounds } from '../../store/statistics.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { assertStoreIsSafe } from '../../engine/rounds/create.ts';
import { deliverOwed } from '../../engine/output/write.ts';
import { announcePresence } from '../../engine/fleet.ts';
import { ensureStoreIsWhole } from '../../engine/store/repair.ts';
import { tendStore } from '../../engine/store/upkeep.ts';
import { viewRound } from '../../engine/rounds/view.ts';

const PING_TIMEOUT_MS = 2000;
const START_TIMEOUT_MS = 20_000;
const REAP_TIMEOUT_MS = 120_000;

const succeeds = (work: Promise<unknown>): Promise<boolean> =>
  work.then(
    () => true,
    () => false,
  );

function viewBrowser(call: Call): EngineView['browser'] {
  const { hub, machine } = call;
  if (prefersExtension(call)) return { kind: 'extension', connected: hub.extensions.connected.length > 0, pid: null };
  const { profile, connected } = hub.browserOf(machine);
  const pid = profile.kind === 'managed' ? profile.process.living()?.pid : undefined;
  return { kind: profile.kind, connected: !!connected, pid: pid ?? null };
}

async function viewEngine(call: Call): Promise<EngineView> {
  const { paths, store, machine, settings } = call;
  const connected = await succeeds(reachStore(store, PING_TIMEOUT_MS));
  if (connected) await succeeds(ensureStoreIsWhole(call, call.warn));
  const [healthy, rounds, owed] = connected
    ? await Promise.all([
        succeeds(runErrand(store, machine, 'ping', PING_TIMEOUT_MS)),
        countRounds(store),
        owedFiles(store),
      ])
    : [false, {}, []];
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
    browser: viewBrowser(call),
    rounds,
    owed_files: owed,
  };
}

export const status: Handler<'status'> = async ({ id }, call) => {
  if (id === undefined) return viewEngine(call);
  const view = await viewRound(call.store, (await loadRound(call.store, id)).round);
  const reasons = view.ended_at ? (await readPartialDelivery(call.store, id))?.reasons : undefined;
  return { ...view, warnings: [...view.warnings, ...(reasons ?? []).map((reason) => `A file is owed: ${reason}`)] };
};

export const up: Handler<'up'> = async ({ keep_draining }, call) => {
  await assertStoreIsSafe(call);
  if (!keep_draining) rmSync(call.paths.draining, { force: true });
  await announcePresence(call, call.hub);
  await runErrand(call.store, call.machine, 'ping', START_TIMEOUT_MS);
  return viewEngine(call);
};

export const dashboard: Handler<'dashboard'> = async (_, { dashboardUrl }) => ({ url: await dashboardUrl() });

export const reap: Handler<'reap'> = async (_, call) => {
  const delivered = await deliverOwed(call);
  const { queued, tabs_closed } = (await runErrand(call.store, call.machine, 'reap', REAP_TIMEOUT_MS))!;
  return { queued, delivered, tabs_closed, ...(await tendStore(call, true)) };
};
