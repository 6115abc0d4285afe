import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../bench/measure.ts';
import { descriptors, ownMegabytes } from '../support/proc.ts';
import type { World } from '../support/world.ts';

export const WITH_SCALES = `--require ${join(import.meta.dirname, 'scales.cjs')}`;

const NODES = ['supervisor', 'daemon', 'worker'] as const;

async function liveMegabytes(world: World, pid: number) {
  const file = join(world.env.SURF_HOME!, `weight-${pid}`);
  rmSync(file, { force: true });
  process.kill(pid, 'SIGUSR2');
  await eventually(async () => existsSync(file));
  return Number(readFileSync(file, 'utf8'));
}

const total = (values: number[]) => values.reduce((sum, value) => sum + value, 0);

export interface Gauge {
  name: string;
  read(world: World): Promise<number> | number;
  /** How far the last reading may be above the first. */
  slack: number;
}

const pidOf = (world: World, role: Parameters<World['processOf']>[0]) => world.processOf(role)!.pid;

export const gauges: Gauge[] = [
  ...NODES.map((role) => ({
    name: `${role}, live MB`,
    read: (world: World) => liveMegabytes(world, pidOf(world, role)),
    slack: 4,
  })),
  {
    name: 'the three, resident MB',
    read: (world) => total(NODES.map((role) => ownMegabytes(pidOf(world, role)))),
    slack: 40,
  },
  {
    name: 'descriptors',
    read: (world) => total([...NODES, 'redis' as const].map((role) => descriptors(pidOf(world, role)))),
    slack: 4,
  },
  { name: "browser's descriptors", read: (world) => descriptors(pidOf(world, 'browser')), slack: 40 },
  // Which warm tabs are waiting depends on the last few rounds.
  { name: 'tabs', read: async (world) => (await world.person.tabs()).length, slack: 3 },
  {
    name: 'Redis connections',
    read: async (world) =>
      String(await world.redis().client('LIST'))
        .trim()
        .split('\n').length,
    slack: 1,
  },
  { name: 'queue keys', read: async (world) => (await world.redis().keys('{surf}:queue*')).length, slack: 4 },
];

/** A process that was replaced would start afresh, and hide what had grown in it. */
export const processIds = (world: World) =>
  [...NODES, 'redis' as const, 'browser' as const].map((role) => pidOf(world, role)).join();
