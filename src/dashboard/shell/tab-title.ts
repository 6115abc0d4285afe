import { iconPaths } from '../ui/icon.tsx';

function favicon(colour: string): string {
  const wave = `<path d="${iconPaths.wave}" fill="none" stroke="#fff" stroke-width="2.6" stroke-linecap="round"/>`;
  const tile = `<rect x="-4" y="-4" width="32" height="32" rx="8" fill="${colour}"/>`;
  const picture = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="-4 -4 32 32">${tile}${wave}</svg>`;
  return `data:image/svg+xml,${encodeURIComponent(picture)}`;
}

function signOf(needingPerson: number, isEngineAway: boolean): [title: string, colour: string] {
  if (isEngineAway) return ['surf is disconnected', '#c62f3b'];
  return needingPerson > 0 ? [`(${needingPerson}) surf needs you`, '#d97706'] : ['surf', '#0b63d6'];
}

/** Shows in the browser's tab that a person is needed, so that this can be seen from another tab. */
export function showInTabStrip(needingPerson: number, isEngineAway: boolean): void {
  const [title, colour] = signOf(needingPerson, isEngineAway);
  document.title = title;
  document.querySelector('link[rel=icon]')?.setAttribute('href', favicon(colour));
}
