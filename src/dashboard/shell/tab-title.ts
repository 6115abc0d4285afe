import { iconPaths } from '../ui/icon.tsx';

function favicon(colour: string): string {
  const wave = `<path d="${iconPaths.wave}" fill="none" stroke="#fff" stroke-width="2.6" stroke-linecap="round"/>`;
  const tile = `<rect x="-4" y="-4" width="32" height="32" rx="8" fill="${colour}"/>`;
  const picture = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="-4 -4 32 32">${tile}${wave}</svg>`;
  return `data:image/svg+xml,${encodeURIComponent(picture)}`;
}

/** Shows in the browser's tab how many things need a person, so that this can be seen from another tab. */
export function showInTabStrip(needingPerson: number): void {
  document.title = needingPerson > 0 ? `(${needingPerson}) surf needs you` : 'surf';
  document.querySelector('link[rel=icon]')?.setAttribute('href', favicon(needingPerson > 0 ? '#d97706' : '#0b63d6'));
}
