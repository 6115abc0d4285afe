/**
 * Presses a copy button and takes what it would have put on the clipboard, which stays the user's. It is sent to the
 * page's own world as source text, so it may use nothing from outside itself.
 */
export async function interceptCopy({
  selector,
  item,
  waitMs,
}: {
  selector: string;
  /** A regular expression for the item that copies, if the button only opens a menu. */
  item: string | null;
  waitMs: number;
}): Promise<string | null> {
  // A page that is served over plain HTTP has none.
  const clipboard = navigator.clipboard ?? {};
  const findButton = (root: ParentNode = document): HTMLElement | undefined =>
    root.querySelector<HTMLElement>(selector) ??
    [...root.querySelectorAll('*')].flatMap(({ shadowRoot }) => (shadowRoot && findButton(shadowRoot)) ?? [])[0];
  const replaced = [
    [clipboard, 'writeText'],
    [clipboard, 'write'],
    [document, 'execCommand'],
  ] as const;
  const own = replaced.map(([owner, name]) => [owner, name, Object.getOwnPropertyDescriptor(owner, name)] as const);
  const execCommand = document.execCommand.bind(document);
  const menu = new MutationObserver(() => {
    const items = [...document.querySelectorAll<HTMLElement>('[role="menuitem"]')];
    const found = items.find(({ textContent }) => new RegExp(item!, 'i').test(textContent.trim()));
    if (found) menu.disconnect();
    found?.click();
  });
  try {
    return await new Promise<string | null>((resolve) => {
      clipboard.writeText = async (text) => resolve(text);
      clipboard.write = async (items) => {
        const plain = items.find(({ types }) => types.includes('text/plain'));
        resolve(plain ? await (await plain.getType('text/plain')).text() : null);
      };
      // The old way, which Angular keeps to: the text is selected in a field that is made for it.
      document.execCommand = (command, ...rest) => {
        if (command !== 'copy') return execCommand(command, ...rest);
        resolve(document.activeElement instanceof HTMLTextAreaElement ? document.activeElement.value : null);
        return true;
      };
      setTimeout(() => resolve(null), waitMs);
      if (item) menu.observe(document, { subtree: true, childList: true });
      findButton()?.click();
    });
  } finally {
    menu.disconnect();
    // A menu that has no such item is not left open.
    if (item && findButton()?.ariaExpanded === 'true') findButton()!.click();
    for (const [owner, name, descriptor] of own) {
      if (descriptor) Object.defineProperty(owner, name, descriptor);
      else Reflect.deleteProperty(owner, name);
    }
  }
}
