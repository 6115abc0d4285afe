import { setTimeout as sleep } from 'node:timers/promises';
import { signal } from '../../src/home/processes.ts';
import { killHost, reloadExtension } from '../support/extension.ts';
import type { World } from '../support/world.ts';
import type { Dice } from './model/dice.ts';

const roles = ['worker', 'worker', 'daemon', 'supervisor', 'redis'] as const;
/** Chance alone would seldom land in these few milliseconds. */
const narrowWindows = [
  'before:latch.armed',
  'after:latch.armed',
  'after:mouse',
  'before:delivery.proven',
  'before:answer.captured',
  'after:admitted',
];
/** On either side of the lock and freeze times. */
const LONGEST_FREEZE_MS = 4500;

const cutLink = ({ cable, paths }: World) => (cable ? cable.cut() : killHost(paths));

/** Does one bad thing, and returns its name. */
export async function strike(world: World, dice: Dice): Promise<string> {
  if (world.link === 'extension' && dice.below(4) === 0) {
    // One that is still on its way back from the last fault cannot be reloaded yet.
    while (!(await reloadExtension(world.person).catch(() => false))) await sleep(100);
    return 'extension reload';
  }
  if (dice.below(10) === 0) {
    if (dice.below(2) === 0) return world.restartBrowser().then(() => 'closed browser');
    const tabs = await world.person.busyTabs();
    if (tabs.length > 0) await world.person.close(dice.pick(tabs)).catch(() => {});
    return 'closed tab';
  }
  switch (dice.pick(['kill', 'kill at a window', 'stop', 'cut'] as const)) {
    case 'kill':
      world.signal(dice.pick(roles), 'SIGKILL');
      return 'SIGKILL';
    case 'kill at a window':
      world.sabotage(dice.pick(narrowWindows));
      return 'SIGKILL';
    case 'stop': {
      const role = dice.pick([...roles, 'browser'] as const);
      const frozen = world.signal(role, 'SIGSTOP');
      await sleep(dice.below(LONGEST_FREEZE_MS));
      if (frozen) signal(frozen, 'SIGCONT', role === 'browser');
      return 'SIGSTOP';
    }
    case 'cut':
      if (dice.below(2) === 0) cutLink(world);
      else
        await Promise.allSettled(
          ['normal', 'pubsub'].map((type) => world.redis().client('KILL', 'TYPE', type as 'normal')),
        );
      return 'cut connection';
  }
}
