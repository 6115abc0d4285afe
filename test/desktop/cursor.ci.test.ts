import { expect } from 'vitest';
import { isFullRun } from '../support/fixtures.ts';
import { COMPOSER, NEW_CHAT } from '../tabs/desk.ts';
import { test, traces } from './cursor.ts';

const inFullRun = (...cases: string[]): string[] => (isFullRun ? cases : []);

test.for([
  'after:mouse',
  ...inFullRun('after:latch.armed', 'before:click', 'before:delivery.proven', 'after:answer.captured'),
])(
  'a worker that is killed at %s sends once, and the tab is unlocked',
  async (window, { world, bridge, cursor, prompt }) => {
    const view = await bridge.open(NEW_CHAT);
    const hasDied = world.sabotage(window);

    expect(await cursor.submit(prompt, ['--view-id', view.viewId]).done).toMatchObject({ code: 0 });

    expect([hasDied(), cursor.read('out.md'), world.sends(prompt).length]).toEqual([true, `You said: ${prompt}\n`, 1]);
    await cursor.allUnlocked();
  },
);

test.for(['.type(', ...inFullRun('browser_lock', 'token: ', 'location.assign', '.clearComposer(', '.arm(')])(
  'a tab that closes just before %s leaves the first visible tab untouched',
  async (part, { world, bridge, cursor, prompt }) => {
    const [other, view] = [await bridge.open(NEW_CHAT), await bridge.open(NEW_CHAT)];
    // An earlier round leaves surf's script in the other tab, where a stray call would find it.
    await cursor.submit(`Before ${prompt}`, ['--view-id', other.viewId]).done;
    await cursor.allUnlocked();
    await world.person.evaluate(other, `${COMPOSER}.focus(), document.execCommand('insertText', false, 'Mine')`);
    const before = await traces(world, other);
    void bridge.before(part, () => bridge.close(view));

    const { code, stderr } = await cursor.submit(prompt, ['--view-id', view.viewId]).done;

    expect([code, cursor.meta()]).toMatchObject([5, { status: 'failed', failure: 'tab_gone', sent: 'no' }]);
    expect(stderr).toContain(`Tab ${view.viewId} has been closed`);
    expect([await traces(world, other), bridge.views, world.sends(prompt)]).toEqual([before, [other], []]);
    await cursor.allUnlocked();
  },
);
