import { setTimeout as sleep } from 'node:timers/promises';
import { benchWorld, bounded, eventually, stalledRounds, type Figure } from './measure.ts';

export async function recovery(): Promise<Figure[]> {
  await using world = await benchWorld();

  /** From the signal until the last of three rounds is back in `awaiting`, by their journals. */
  async function slowestOf(runs: number, signal: NodeJS.Signals) {
    const times: number[] = [];
    while (times.length < runs) {
      const ids = await stalledRounds(world, 3);
      await sleep(1500);
      const struckAt = Date.now();
      world.signal('worker', signal);
      const reopenedAt = async (id: string) =>
        Date.parse((await world.timeline(id)).find(({ event }) => event === 'conversation.reopened')?.at ?? '');
      await sleep(2000); // Polling would take a core from the recovery.
      for (const id of ids) await eventually(() => reopenedAt(id));
      times.push(Math.max(...(await Promise.all(ids.map(reopenedAt)))) - struckAt);
      await world.call('cancel', { state: 'awaiting' });
    }
    return Math.max(...times) / 1000;
  }
  return [
    bounded("a killed worker's rounds watched again, slowest of 5", await slowestOf(5, 'SIGKILL'), 's', 2),
    bounded("a frozen worker's, slowest of 2", await slowestOf(2, 'SIGSTOP'), 's', 20),
  ];
}
