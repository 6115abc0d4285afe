import { rmSync } from 'node:fs';
import { engineConfiguration } from '../../home/engine-environment.ts';
import { HomeWatch } from '../../home/removal-watch.ts';
import { launchPart } from '../../home/launch.ts';
import { openLog } from '../../home/log.ts';
import { machineName } from '../../home/machine.ts';
import { pathsOf } from '../../home/paths.ts';
import { identify, ProcessFile } from '../../home/processes.ts';
import { PULSE_MS } from '../../home/heartbeat.ts';
import { isStopOrdered } from '../../home/stop-request.ts';
import { takeSupervisorLock } from '../../home/supervisor-lock.ts';
import { RedisStarter } from './redis-starter.ts';
import { redisPulse } from './redis.ts';
import { SupervisedProcess } from './supervised-process.ts';

const configuration = engineConfiguration();
const { freezeSeconds, redisUrl } = configuration.settings;
const paths = pathsOf(configuration);
const lock = takeSupervisorLock(paths, identify(process.pid)!) ?? process.exit(0);

const log = openLog(paths, 'supervisor');
const home = new HomeWatch(paths);
const mayStart = (): boolean => !home.isRemoved && !isStopOrdered(paths);
const common = { freezeSeconds, mayStart, log };
log.info(`Supervising ${machineName(paths)}.`);

const processes = (['daemon', 'worker'] as const).map((name) => {
  const file = ProcessFile.of(paths, name);
  return new SupervisedProcess({
    ...common,
    name,
    file,
    launch: () => launchPart(paths, name),
    pulse: () => file.lastBeat(),
  });
});
if (!redisUrl) {
  const starter = new RedisStarter(paths, log, check);
  processes.unshift(
    new SupervisedProcess({
      ...common,
      name: 'Redis server',
      file: ProcessFile.of(paths, 'redis'),
      mayStart: () => mayStart() && !starter.isRepairing,
      launch: () => starter.launch(),
      pulse: redisPulse(paths, () => rmSync(paths.redisFailure, { force: true })),
    }),
  );
}

function check(): void {
  home.look();
  if (isStopOrdered(paths)) process.exit(0);
  lock.beat();
  for (const supervised of processes) supervised.check();
}
check();
home.look();
setInterval(check, PULSE_MS);
