import { readFileSync } from 'node:fs';
import { spawnRedis } from '../support/redis.ts';
import { startRelay } from '../support/relay.ts';
import { startWorld, type World, type WorldOptions } from '../support/world.ts';

/** The machine's name, which is that of its first profile too. */
export const nameOf = ({ paths }: World): string => readFileSync(paths.machineName, 'utf8').trim();

/** A machine on which no browser can be found. */
const startDesk = (env: WorldOptions['env'], options?: WorldOptions): Promise<World> =>
  startWorld({ ...options, managed: true, env: { ...env, SURF_CHROME: '/no/such/browser' } });

export type Fleet = Awaited<ReturnType<typeof startFleet>>;

/**
 * On one Redis with compose.yaml's settings: two engines, each with its own home, browser and site (so its own account),
 * and a desk that only submits. `far` reaches Redis over `cable`.
 */
export async function startFleet(options: WorldOptions = {}) {
  const redis = await spawnRedis();
  const cable = await startRelay(() => Number(new URL(redis.url).port));
  const on = (url: string) => ({ ...options.env, SURF_REDIS_URL: url });
  const starts = await Promise.allSettled([
    startWorld({ ...options, env: on(redis.url) }),
    startWorld({ ...options, env: on(`redis://127.0.0.1:${cable.port}`) }),
    startDesk(on(redis.url), options),
  ]);
  const worlds = starts.flatMap((start) => (start.status === 'fulfilled' ? start.value : []));
  async function stop() {
    await Promise.all(worlds.map((world) => world.stop()));
    cable.close();
    await redis.stop();
  }
  const failed = starts.find((start) => start.status === 'rejected');
  if (failed) {
    await stop();
    throw failed.reason;
  }
  const [near, far, desk] = worlds as [World, World, World];
  return {
    near,
    far,
    desk,
    cable,
    redisUrl: redis.url,
    /** For `--profile`. */
    both: `${nameOf(near)},${nameOf(far)}`,
    /** What either site's ledger has of this prompt. */
    sends: (prompt: string) => [...near.sends(prompt), ...far.sends(prompt)],
    stop,
    [Symbol.asyncDispose]: stop,
  };
}
