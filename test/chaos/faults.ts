import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { withTimeout } from '../../src/base/time.ts';
import { signal, type ProcessId } from '../../src/home/processes.ts';
import type { TabInfo } from '../support/browser.ts';
import { killHost, reloadExtension } from '../support/extension.ts';
import { holderSocket, managedBrowser, managedHosts } from '../support/managed.ts';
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

/** Cutting a pipe ends its browser, so there a second client takes the holder from the daemon. */
function cutLink(world: World) {
  if (world.cable) return world.cable.cut();
  if (world.link === 'extension') return killHost(world.paths);
  if (managedBrowser(world)?.link === 'pipe')
    connect(holderSocket(world))
      .on('error', () => {})
      .end()
      .resume();
  else for (const host of managedHosts(world)) signal(host, 'SIGKILL');
}

async function strikeHolder(holder: ProcessId, dice: Dice): Promise<string> {
  if (dice.below(2) === 0) {
    signal(holder, 'SIGKILL');
    return 'holder SIGKILL';
  }
  signal(holder, 'SIGSTOP');
  await sleep(dice.below(LONGEST_FREEZE_MS));
  signal(holder, 'SIGCONT');
  return 'holder SIGSTOP';
}

/** The tabs that wait for a round: those that are open, and that surf does not list. */
async function warmTabs(world: World): Promise<TabInfo[]> {
  const open = await world.person.busyTabs();
  const listed: TabInfo[] = await world.call('tab.list');
  return open.filter(({ targetId }) => !listed.some((tab) => tab.targetId === targetId));
}

/** What a person, Chrome or the site does to a warm tab. */
const warmFaults: Record<string, (world: World, tab: TabInfo) => Promise<unknown>> = {
  closed: ({ person }, tab) => person.close(tab),
  frozen: ({ person }, tab) => person.send(tab, 'Page.setWebLifecycleState', { state: 'frozen' }),
  reloaded: ({ person }, tab) => person.send(tab, 'Page.reload'),
  moved: ({ person }, tab) => person.send(tab, 'Page.navigate', { url: 'https://chatgpt.com/' }),
  touched: ({ person }, tab) => person.send(tab, 'Input.insertText', { text: 'Mine.' }),
};

async function strikeWarmTab(world: World, dice: Dice): Promise<string> {
  const name = dice.pick(Object.keys(warmFaults));
  const tabs = await withTimeout(LONGEST_FREEZE_MS, 'Listing', warmTabs(world)).catch(() => []);
  if (tabs.length === 0) return 'no warm tab';
  await withTimeout(LONGEST_FREEZE_MS, name, warmFaults[name]!(world, dice.pick(tabs))).catch(() => {});
  return `warm tab ${name}`;
}

/** Does one bad thing, and returns its name. */
export async function strike(world: World, dice: Dice): Promise<string> {
  if (world.link === 'extension' && dice.below(4) === 0) {
    // One that is still on its way back from the last fault cannot be reloaded yet.
    while (!(await reloadExtension(world.person).catch(() => false))) await sleep(100);
    return 'extension reload';
  }
  const holder = managedBrowser(world)?.holder;
  if (holder && dice.below(6) === 0) return strikeHolder(holder, dice);
  if (dice.below(6) === 0) return strikeWarmTab(world, dice);
  if (dice.below(10) === 0) {
    if (dice.below(2) === 0) return world.restartBrowser().then(() => 'closed browser');
    const tabs = await world.person.busyTabs().catch(() => []);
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
