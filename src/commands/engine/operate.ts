import { rmSync } from 'node:fs';
import { viewEngine } from '../../engine/status.ts';
import { assertStoreIsSafe } from '../../engine/store/safety.ts';
import { runMaintenanceJob } from '../../store/queues.ts';
import type { Handler } from '../../engine/services.ts';
import { writeAllOwedFiles } from '../../engine/output/owed-files.ts';
import { sweepBatches } from '../../engine/batches/control.ts';
import { announcePresence } from '../../engine/fleet.ts';
import { maintainStore } from '../../engine/store/upkeep.ts';

const START_TIMEOUT_MS = 20_000;
const REAP_TIMEOUT_MS = 120_000;

const up: Handler<'up'> = async ({ keep_draining }, call) => {
  await assertStoreIsSafe(call);
  if (!keep_draining) rmSync(call.paths.draining, { force: true });
  await announcePresence(call, call.hub);
  await runMaintenanceJob(call.store, call.machine, 'ping', START_TIMEOUT_MS);
  return viewEngine(call);
};

const dashboard: Handler<'dashboard'> = async ({ scope = 'full' }, { dashboardUrl }) => ({
  url: await dashboardUrl(scope),
});

const reap: Handler<'reap'> = async (_, call) => {
  const delivered = await writeAllOwedFiles(call);
  const { queued, tabs_closed } = (await runMaintenanceJob(call.store, call.machine, 'reap', REAP_TIMEOUT_MS))!;
  const upkeep = await maintainStore(call, true);
  await sweepBatches(call);
  return { queued, delivered, tabs_closed, ...upkeep };
};

export const operateHandlers = { up, dashboard, reap };
