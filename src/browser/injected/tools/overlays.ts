const [GRID, MARKER, BANNER] = ['surf-grid', 'surf-marker', 'surf-banner'];
/** The marker's lifetime. A marker that is not renewed by then has outlived its connection. */
const MARKER_LIFE_MS = 30 * 60_000;

const overlay = (name: string): Element | null => document.querySelector(`:root > ${name}`);

const notes = new Map<string, { root: ShadowRoot; expiry?: number }>();

/** Adds a click-through overlay. Its closed shadow root keeps its text out of page text and reports of changes. */
function addOverlay(name: string, style: string): ShadowRoot {
  overlay(name)?.remove();
  const host = document.createElement(name);
  host.setAttribute('aria-hidden', 'true');
  host.style.cssText = `all:initial;position:fixed;z-index:2147483647;pointer-events:none;${style}`;
  return document.documentElement.appendChild(host).attachShadow({ mode: 'closed' });
}

export function toggleGrid(): boolean {
  const shown = overlay(GRID);
  const lines = (angle: number): string => `linear-gradient(${angle}deg,#f0f4 1px,transparent 0) 0 0/8px 8px`;
  if (shown) shown.remove();
  else addOverlay(GRID, `inset:0;background:${lines(90)},${lines(180)}`);
  return !shown;
}

/** Shows a note that removes itself after `forMs`, so that it does not outlast an engine that dies. */
function showNote(name: string, position: string, words: string, forMs: number): void {
  const style = 'background:#0e7490;color:#fff;font:13px/1.4 system-ui;border-radius:14px;padding:4px 12px';
  if (!notes.get(name)?.root.isConnected) notes.set(name, { root: addOverlay(name, `${position};${style}`) });
  const note = notes.get(name)!;
  note.root.textContent = words;
  clearTimeout(note.expiry);
  note.expiry = window.setTimeout(() => note.root.host.remove(), forMs);
}

export const showMarker = (words: string): void =>
  showNote(MARKER, 'right:12px;bottom:12px;max-width:40vw;white-space:pre-wrap', words, MARKER_LIFE_MS);

export const showBanner = (words: string, forMs: number): void =>
  showNote(BANNER, 'top:12px;left:50%;translate:-50%', words, forMs);

export function removeOverlays(): void {
  for (const name of [GRID, MARKER]) overlay(name)?.remove();
}
