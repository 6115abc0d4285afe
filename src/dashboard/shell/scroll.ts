/** The key of the current history entry. An entry gets one when it is first seen. */
function entryKey(): string {
  if (typeof history.state !== 'string') history.replaceState(String(Math.random()), '');
  return history.state as string;
}

/** Scrolls to `top` as the view's data arrives and makes the page tall enough, until the person takes over. */
function scrollWhenPossible(top: number): void {
  const done = new AbortController();
  const growth = new ResizeObserver(() => scrollTo(0, top));
  done.signal.addEventListener('abort', () => growth.disconnect());
  for (const type of ['wheel', 'pointerdown', 'keydown', 'popstate'])
    addEventListener(type, () => done.abort(), { signal: done.signal });
  // Later growth is live data, which must not move the page.
  setTimeout(() => done.abort(), 5000);
  growth.observe(document.body);
}

/** Starts each new view at its top, and returns to where a view was left on Back and Forward. */
export function keepScrollPositions(): void {
  const positions = new Map<string, number>();
  let key = entryKey();
  // The browser would restore a position before the view has its data.
  history.scrollRestoration = 'manual';
  // `popstate` comes before `hashchange`, so the old view is still drawn.
  addEventListener('popstate', () => positions.set(key, scrollY));
  addEventListener('hashchange', () => {
    key = entryKey();
    const top = positions.get(key) ?? 0;
    scrollTo(0, top);
    if (top > 0) scrollWhenPossible(top);
  });
}
