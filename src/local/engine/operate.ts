import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { linkTimes } from '../../browser/links/link.ts';
import { quitBrowser } from '../../browser/links/managed/quit.ts';
import { stopEngine } from '../../client/lifecycle.ts';
import { commands } from '../../contract/index.ts';
import { parseJson } from '../../base/json-lines.ts';
import { hasUsedCursor } from '../../home/cursor.ts';
import type { Paths } from '../../home/paths.ts';
import { managedBrowsers } from '../../home/profiles.ts';
import { parseSettings } from '../../home/settings.ts';
import { forgetStore } from '../../home/store-address.ts';
import type { LocalHandler } from '../handler.ts';

/** Unlocks the tabs that the engine's rounds had locked in Cursor's browser. */
async function unlockCursor(paths: Paths): Promise<void> {
  const { CursorBrowser } = await import('../../browser/links/cursor/cursor-browser.ts');
  await new CursorBrowser(paths, linkTimes(parseSettings({}))).locks.unlockUnheld();
}

export const down: LocalHandler<'down'> = async ({ browser, forget_store }, { client: { paths } }) => {
  const stopped = await stopEngine(paths);
  if (hasUsedCursor(paths)) await unlockCursor(paths);
  if (forget_store) forgetStore(paths);
  const browsers = browser ? await Promise.all(managedBrowsers(paths).map(quitBrowser)) : [];
  return { stopped: [...stopped, ...browsers.filter(Boolean).map(() => 'browser')] };
};

export const logs: LocalHandler<'logs'> = async ({ lines, round }, { client: { paths }, update }) => {
  const files = existsSync(paths.logs) ? readdirSync(paths.logs).filter((name) => /\.log(\.1)?$/.test(name)) : [];
  files
    .flatMap((name) =>
      readFileSync(join(paths.logs, name), 'utf8')
        .split('\n')
        .filter((line) => !round || line.includes(round))
        .slice(-lines - 1),
    )
    .flatMap((line) => commands.logs.update!.safeParse(parseJson(line)).data ?? [])
    .toSorted((one, other) => one.time - other.time)
    .slice(-lines)
    .forEach(update);
  return {};
};
