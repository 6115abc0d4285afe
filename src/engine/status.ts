import { build } from '../contract/protocol.ts';
import type { EngineView } from '../contract/views/engine.ts';
import { ProcessFile, type Role } from '../home/processes.ts';
import { prefersExtension } from '../home/profiles.ts';
import { supervisorFile } from '../home/supervisor-lock.ts';
import { reachStore } from '../store/connection.ts';
import { owedFiles } from '../store/owed-files.ts';
import { runMaintenanceJob } from '../store/queues.ts';
import { countRounds } from '../store/statistics.ts';
import type { Call } from './services.ts';
import { ensureStoreIsWhole } from './store/repair.ts';

const PING_TIMEOUT_MS = 2000;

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

export async function viewEngine(call: Call): Promise<EngineView> {
  const { paths, store, machine, settings } = call;
  const connected = await succeeds(reachStore(store, PING_TIMEOUT_MS));
  if (connected) await succeeds(ensureStoreIsWhole(call, call.warn));
  const [healthy, rounds, owed] = connected
    ? await Promise.all([
        succeeds(runMaintenanceJob(store, machine, 'ping', PING_TIMEOUT_MS)),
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
