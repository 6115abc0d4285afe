import { useSitesOf } from '../engine/sites/abilities.ts';
import type { Services } from '../engine/services.ts';
import { formats } from '../compat/file-formats.ts';
import { engineConfiguration } from '../home/engine-environment.ts';
import { openLog } from '../home/log.ts';
import { pathsOf } from '../home/paths.ts';
import { keepHeartbeat } from '../home/heartbeat.ts';
import { openStore } from '../store/connection.ts';
import { EventBus } from '../store/event-bus.ts';

/** What the daemon and the worker both start with. Either may die at any moment, so neither has a shutdown. */
export function startServices(role: 'daemon' | 'worker'): Services {
  const configuration = engineConfiguration();
  const { settings, given } = configuration;
  const paths = pathsOf(configuration);
  const log = openLog(paths, role);
  process.on('unhandledRejection', (err) => log.error({ err }, 'A failure that nothing handled.'));
  process.on('uncaughtExceptionMonitor', (err) => log.fatal({ err }, 'Crashed.'));
  const { exitIfRemoved } = keepHeartbeat(paths, role, settings.freezeSeconds);
  useSitesOf(paths);
  const store = openStore(settings, paths, log, { writer: role, exitIfRemoved });
  log.info('Started.');
  const prepareRun: Services['prepareRun'] = async (...asked) =>
    (await import('../workflows/index.ts')).prepareRun(...asked);
  const { machine } = store.home;
  return { settings, given, paths, machine, log, store, eventBus: new EventBus(store), formats, prepareRun };
}
