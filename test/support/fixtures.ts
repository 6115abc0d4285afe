import { test as base } from 'vitest';
import { defaultConditions, type Conditions } from '../../src/simulator/conditions.ts';
import { startWorld, usualLink, type World, type WorldOptions } from './world.ts';

export const isFullRun = !!process.env.SURF_TEST_FULL;

type Variant = Pick<Conditions, 'skin' | 'wire'>;

/** Each front end and each witness at least once; in the full run, every combination. */
export const variants: Variant[] = isFullRun
  ? (['shell', 'classic'] as const).flatMap((skin) =>
      (['delta', 'handoff', 'novel'] as const).map((wire) => ({ skin, wire })),
    )
  : [{ skin: 'shell', wire: 'delta' }, ...(usualLink === 'cdp' ? [{ skin: 'classic', wire: 'novel' } as const] : [])];

let prompts = 0;

/**
 * `world` is shared by the tests of a file, each of which gets the default conditions and leaves no round running.
 * `ownWorld` starts one that ends with the test. `prompt` is a prompt that no other test uses.
 */
export function testWith(shared: WorldOptions = {}) {
  return base.extend<{
    fileWorld: World;
    world: World;
    ownWorld: (options?: WorldOptions) => Promise<World>;
    prompt: string;
  }>({
    fileWorld: [
      async ({}, use) => {
        const world = await startWorld(shared);
        await use(world);
        await world.stop();
      },
      { scope: 'file' },
    ],
    world: async ({ fileWorld: world, task }, use) => {
      world.site.set({ ...defaultConditions, ...shared.conditions });
      await use(world);
      if (task.result?.state === 'fail') console.log(world.logTail(30));
      for (const state of ['queued', 'needs_human', 'dispatching', 'awaiting']) await world.call('cancel', { state });
    },
    ownWorld: async ({ task, skip }, use) => {
      const worlds: World[] = [];
      await use(async (options) => {
        skip(usualLink === 'extension' && !!(options?.managed || options?.relayed), 'This is about a direct link.');
        return worlds[worlds.push(await startWorld(options)) - 1]!;
      });
      for (const world of worlds) {
        if (task.result?.state === 'fail') console.log(world.logTail(30));
        await world.stop();
      }
    },
    prompt: ({}, use) => use(`Question ${++prompts}.`),
  });
}

export const test = testWith();

/** A point in a scripted turn at which the site waits for the test. */
export function gate() {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { open, opened, pause: { kind: 'pause', until: opened } as const };
}

export const say = (text: string) => ({ kind: 'text', text }) as const;
export const MARKED = say('\n\nMARKER');
