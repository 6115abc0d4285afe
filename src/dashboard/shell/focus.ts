const CONTAINERS = 'li, tr, section, header, main';

function containersOf(element: HTMLElement): HTMLElement[] {
  const container = element.parentElement?.closest<HTMLElement>(CONTAINERS);
  return container ? [container, ...containersOf(container)] : [];
}

/**
 * Keeps the keyboard's place when the focused element is removed, as a button is by its own action. The focus goes to
 * the nearest container that is left, and never to another button, which a second Enter would press.
 */
export function keepFocus(): void {
  let focused: HTMLElement | undefined;
  /** The last focused element outside a dialog, and then its containers. */
  let fallbacks: HTMLElement[] = [];

  addEventListener('focusin', ({ target }) => {
    focused = target as HTMLElement;
    if (!focused.closest('dialog')) fallbacks = [focused, ...containersOf(focused)];
  });

  new MutationObserver(() => {
    if (!focused || focused.isConnected || document.activeElement !== document.body) return;
    const next = fallbacks.find(({ isConnected }) => isConnected) ?? document.querySelector('main');
    if (next?.matches(CONTAINERS) && !next.hasAttribute('tabindex')) next.tabIndex = -1;
    next?.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });
}
