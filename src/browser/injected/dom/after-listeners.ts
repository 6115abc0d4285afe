/**
 * Calls `act` when the page's last listener has seen an event that has just begun, even if one of them stops it on its
 * way, and before the default action. It is not called if the page has prevented that action.
 */
export function afterListeners(event: Event, act: () => void): void {
  const path = event.composedPath();
  const done = new AbortController();
  const { signal } = done;
  function actOnce(): void {
    if (signal.aborted) return;
    done.abort();
    if (!event.defaultPrevented) act();
  }
  if (event.cancelBubble) return actOnce();
  event.stopImmediatePropagation = () => {
    // After a script's own event, a microtask would come later than the default action.
    if (!event.isTrusted) return event.stopPropagation();
    Event.prototype.stopImmediatePropagation.call(event);
    queueMicrotask(actOnce);
  };
  const last = event.bubbles ? path.at(-1) : path[0];
  for (const node of path)
    for (const capture of [true, false]) {
      const isLast = (): boolean => event.cancelBubble || (!capture && node === last);
      node.addEventListener(event.type, (seen) => seen === event && isLast() && actOnce(), { capture, signal });
    }
  setTimeout(() => done.abort());
}
