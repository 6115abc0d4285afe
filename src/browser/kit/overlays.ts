const [GRID, MARKER] = ['surf-grid', 'surf-marker'];
/** A marker that nobody renews has outlived the connection that made it. */
const MARKER_LIFE_MS = 30 * 60_000;

const overlay = (name: string): Element | null => document.querySelector(`:root > ${name}`);

let marker: { root: ShadowRoot; expiry?: number } | undefined;

/** It takes no clicks. Its closed shadow root keeps its words out of the page's text, and of an action's changes. */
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

export function showMarker(words: string): void {
  const look = 'background:#0e7490;color:#fff;font:13px/1.4 system-ui;border-radius:14px;padding:4px 12px';
  if (!marker?.root.isConnected)
    marker = { root: addOverlay(MARKER, `right:12px;bottom:12px;max-width:40vw;white-space:pre-wrap;${look}`) };
  const { root, expiry } = marker;
  root.textContent = words;
  clearTimeout(expiry);
  marker.expiry = window.setTimeout(() => root.host.remove(), MARKER_LIFE_MS);
}

export function removeOverlays(): void {
  for (const name of [GRID, MARKER]) overlay(name)?.remove();
}
