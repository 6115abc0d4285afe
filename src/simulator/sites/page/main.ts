import { scramble } from '../../page/scramble.ts';
import { skins } from '../index.ts';
import type { SiteBoot } from '../skin.ts';
import { App } from './app.ts';
import type { MountEditor } from './editor.ts';

/** Each editor is a bundle of its own, as no site loads more than one. */
export function start(mountEditor: MountEditor): void {
  const boot = JSON.parse(document.getElementById('boot')!.textContent) as SiteBoot;
  const hydrate = (): App =>
    new App(
      boot,
      skins.find(({ name }) => name === boot.site)!,
      mountEditor,
    );

  if (boot.conditions.scramble !== null) scramble(boot.conditions.scramble);
  if (boot.conditions.hydrationMs === 0) hydrate();
  else setTimeout(hydrate, boot.conditions.hydrationMs);
}
