import { setTimeout as sleep } from 'node:timers/promises';
import { cpuMs, pssMegabytes } from '../support/proc.ts';
import type { World } from '../support/world.ts';
import { benchWorld, bounded, eventually, stalledRounds, type Figure } from './measure.ts';

const IDLE_MS = 30_000;
const FURTHER_ROUNDS = 12;

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const enginePids = (world: World) =>
  (['supervisor', 'daemon', 'worker', 'redis'] as const).map((role) => world.processOf(role)!.pid);
const megabytes = (world: World) => sum(enginePids(world).map(pssMegabytes));
const engineCpuMs = (world: World) => sum(enginePids(world).map(cpuMs));

export async function footprint(): Promise<Figure[]> {
  if (process.platform !== 'linux')
    return [{ measure: 'memory and idle load', value: 'read from /proc, so Linux only', target: '', holds: undefined }];
  await using world = await benchWorld({ warm: false, env: { SURF_ACCOUNT_CONCURRENCY: String(3 + FURTHER_ROUNDS) } });
  for (let warmUp = 0; warmUp < 5; warmUp++) await world.ended(await world.ask(`Warm ${warmUp}.`));

  await stalledRounds(world, 3);
  const three = megabytes(world);
  await stalledRounds(world, FURTHER_ROUNDS);
  const each = (megabytes(world) - three) / FURTHER_ROUNDS;

  await world.call('cancel', { state: 'awaiting' });
  await eventually(async () => (await world.person.busyTabs()).length === 0);
  // V8 shrinks its heaps in several passes after the work, which is not idling.
  await sleep(2 * IDLE_MS);
  const before = engineCpuMs(world);
  await sleep(IDLE_MS);
  return [
    bounded('engine memory, 3 rounds running', three, 'MB PSS', 300),
    bounded('each further round', each, 'MB PSS', 10),
    bounded('idle engine', ((engineCpuMs(world) - before) / IDLE_MS) * 100, '% of a core', 1),
  ];
}
