interface CopyRequest {
  selector: string;
  /** A regular expression for the item that copies, if the button only opens a menu. */
  item: string | null;
  waitMs: number;
}

/**
 * Presses a copy button and returns what it would have copied, leaving the user's clipboard untouched. This function is
 * sent to the page's main world as source text, so it cannot refer to anything outside itself.
 */
export async function interceptCopy({ selector, item, waitMs }: CopyRequest): Promise<string | null> {
  // A page served over plain HTTP has no clipboard object.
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
      // The legacy method, which Angular still uses: the page selects the text in a temporary field.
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
    // Close a menu that had no such item.
    if (item && findButton()?.ariaExpanded === 'true') findButton()!.click();
    for (const [owner, name, descriptor] of own) {
      if (descriptor) Object.defineProperty(owner, name, descriptor);
      else Reflect.deleteProperty(owner, name);
    }
  }
}
