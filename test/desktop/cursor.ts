import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { testWith } from '../support/fixtures.ts';
import { listening } from '../support/remote.ts';
import type { World } from '../support/world.ts';
import { COMPOSER } from '../tabs/desk.ts';
import { startBridge, type StandInBridge, type View } from './bridge.ts';

/** Everything by which a tab shows that surf has been in it. */
export const traces = (world: World, view: View) =>
  world.person.evaluate(
    view,
    `[location.href, performance.timeOrigin, ${COMPOSER}.textContent, Object.getOwnPropertySymbols(window).map((key) => window[key].token)]`,
  );

function cursorIn(world: World, bridge: StandInBridge) {
  const cwd = mkdtempSync(join(world.folder, 'cursor-'));
  const portFile = join(world.folder, 'bridge-port');
  const announce = (): void => writeFileSync(portFile, String(bridge.port), { mode: 0o644 });
  const read = (name: string): string => readFileSync(join(cwd, name), 'utf8');
  const start = (args: string[], env = {}) =>
    world.start(args, { cwd, env: { SURF_CURSOR_PORT_FILE: portFile, ...env } });
  announce();
  return {
    portFile,
    announce,
    read,
    start,
    meta: () => JSON.parse(read('out.md.meta.json')),
    submit(prompt: string, flags: string[], env = {}) {
      writeFileSync(join(cwd, 'in.md'), prompt);
      return start(['cursor-browser.submit', '--input', 'in.md', '--output', 'out.md', ...flags], env);
    },
    allUnlocked: () => expect.poll(() => bridge.views.filter(({ isLocked }) => isLocked)).toEqual([]),
  };
}

/** The engine has no browser of its own, so the bridge is its only way to the site. */
export const test = testWith({
  link: 'cdp',
  env: { ...listening, SURF_CDP_URL: undefined, SURF_CHROME: '/no/browser' },
}).extend<{
  bridge: StandInBridge;
  cursor: ReturnType<typeof cursorIn>;
}>({
  bridge: async ({ world }, use) => {
    const bridge = await startBridge(world.person);
    await use(bridge);
    for (const view of bridge.views.slice()) await bridge.close(view);
    bridge.stop();
  },
  cursor: ({ world, bridge }, use) => use(cursorIn(world, bridge)),
});
