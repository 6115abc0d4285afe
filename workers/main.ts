import { hasEnded } from '../machines/round/state.ts';
import type { ReapCounts } from '../src/contract/engine/operate.ts';
import { startServices } from '../src/daemon/services.ts';
import { localProfileNames } from '../src/home/profiles.ts';
import { roundsWithJob } from '../src/store/listing.ts';
import { maintenanceQueueName, serveQueue } from '../src/store/queues.ts';
import { Connections } from './page/connections.ts';
import { servePages } from './page/serve.ts';
import { Reaper } from './reaper.ts';
import { TabQueues } from './tab-queues.ts';
import { RunScheduler } from './workflow/scheduler.ts';

const LATE_LOAD_MS = 3000;

const services = startServices('worker');
const { store, eventBus, machine, settings, log } = services;
const connections = new Connections(services);
const queues = new TabQueues(services, connections);
const reaper = new Reaper(services, queues);
servePages(services, connections);

eventBus.listen((item) => {
  if (item.kind === 'serve' && localProfileNames(services).includes(item.profile)) queues.serve(item.tabId);
  if (
    item.kind === 'change' &&
    (hasEnded(item.change.state) || item.change.state === 'queued') &&
    item.change.revision > 1
  )
    void reaper.closeIdleTabs();
});

async function reapForever(): Promise<void> {
  await reaper.run().catch((err: unknown) => log.error({ err }, 'The reaper failed.'));
  setTimeout(() => void reapForever(), settings.reapSeconds * 1000);
}

async function start(): Promise<void> {
  const rounds = await roundsWithJob(store, ...localProfileNames(services));
  await Promise.allSettled(rounds.map(({ tabId }) => queues.inherit(tabId!)));
  // This queue carries `surf reap`, and the health check that shows that jobs are being taken.
  const maintenance = serveQueue<object, ReapCounts | null>(
    store,
    maintenanceQueueName(machine),
    settings.lockSeconds * 1000,
    async ({ name }) => (name === 'reap' ? reaper.run() : null),
  );
  maintenance.on('error', ({ message }) => log.debug(message));
  await reapForever();
}

void start();
void new RunScheduler(services).serveForever();

// Browser commands and workflow steps are loaded late, so that a new worker gets to its rounds sooner.
setTimeout(() => void Promise.all([import('./page/run-command.ts'), import('./workflow/driver.ts')]), LATE_LOAD_MS);
