import { rmSync } from 'node:fs';
import { engineConfiguration } from '../../home/engine-environment.ts';
import { RemovalWatch } from '../../home/removal-watch.ts';
import { launchEngineProcess } from '../../home/launch.ts';
import { openLog } from '../../home/log.ts';
import { machineName } from '../../home/machine.ts';
import { hasEngineFiles, pathsOf } from '../../home/paths.ts';
import { createIdentityLock } from '../../home/process-identity.ts';
import { processIdOf, ProcessFile, signal } from '../../home/processes.ts';
import { HEARTBEAT_INTERVAL_MS } from '../../home/heartbeat.ts';
import { isStopRequested } from '../../home/stop-request.ts';
import { supervisorFile, takeSupervisorLock } from '../../home/supervisor-lock.ts';
import { RedisStarter } from './redis-starter.ts';
import { RedisProbe } from './redis.ts';
import { SupervisedProcess } from './supervised-process.ts';

const configuration = engineConfiguration();
const { freezeSeconds, redisUrl } = configuration.settings;
const paths = pathsOf(configuration);
const self = createIdentityLock(paths.run)?.assignTo(process.pid) ?? processIdOf(process.pid)!;
const lock = takeSupervisorLock(paths, self) ?? process.exit(0);

const log = openLog(paths, 'supervisor');
const home = new RemovalWatch(paths);
const mayStart = (): boolean => !home.isRemoved && !isStopRequested(paths);
const common = { freezeSeconds, mayStart, log };
log.info(`Supervising ${machineName(paths)}.`);

const processes = (['daemon', 'worker'] as const).map((name) => {
  const file = ProcessFile.of(paths, name);
  return new SupervisedProcess({
    ...common,
    name,
    file,
    mayStart: () => mayStart() && hasEngineFiles(),
    launch: (locks) => launchEngineProcess(paths, name, process.env, locks),
    pulse: () => file.lastBeat(),
  });
});
const probe = new RedisProbe(paths.redisSocket, () => rmSync(paths.redisFailure, { force: true }));
const starter = new RedisStarter(paths, log, probe, check);
const redis = redisUrl
  ? undefined
  : new SupervisedProcess({
      ...common,
      name: 'Redis server',
      file: ProcessFile.of(paths, 'redis'),
      mayStart: () => mayStart() && !starter.isRepairing,
      launch: (locks) => starter.launch(locks),
      findRunning: () => starter.findRunning(),
      pulse: () => probe.pulse(),
    });

/** Whether another has the lock, as after its file was deleted. With two supervisors, a process would be restarted twice. */
function hasSuccessor(): boolean {
  const holder = supervisorFile(paths).living();
  return !!holder && holder.pid !== process.pid;
}

/** Ends the engine if the daemon has died and its files have gone, so that the next command's copy of surf starts it. */
function exitIfUninstalled(): void {
  if (hasEngineFiles() || ProcessFile.of(paths, 'daemon').living()) return;
  log.warn("The engine's files have been deleted. The next command starts it again.");
  const worker = ProcessFile.of(paths, 'worker').living();
  if (worker) signal(worker, 'SIGKILL');
  process.exit(0);
}

function check(): void {
  home.check();
  if (isStopRequested(paths) || hasSuccessor()) process.exit(0);
  exitIfUninstalled();
  lock.beat();
  if (probe.hasLostSocket) redis?.restart('has lost its socket file');
  // Redis comes last, since the others take far longer to start.
  for (const supervised of [...processes, redis]) supervised?.check();
}
check();
home.check();
setInterval(check, HEARTBEAT_INTERVAL_MS);
