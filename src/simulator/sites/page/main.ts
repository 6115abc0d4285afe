import { scramble } from '../../page/scramble.ts';
import { skins } from '../index.ts';
import type { SitePageData } from '../skin.ts';
import { App } from './app.ts';
import { Connection } from './connection.ts';
import type { MountEditor } from './editor.ts';

/** Starts the page with an editor. Each editor is a bundle of its own, as no site loads more than one. */
export function start(mountEditor: MountEditor): void {
  const boot = JSON.parse(document.getElementById('boot')!.textContent) as SitePageData;
  const skin = skins.find(({ name }) => name === boot.site)!;
  async function hydrate(): Promise<App> {
    const connection = new Connection(boot, skin);
    if (boot.conversationId) await connection.load();
    return new App(boot, skin, connection, mountEditor);
  }

  if (boot.conditions.scramble !== null) scramble(boot.conditions.scramble);
  if (boot.conditions.hydrationMs === 0) void hydrate();
  else setTimeout(() => void hydrate(), boot.conditions.hydrationMs);
}
