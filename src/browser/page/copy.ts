/**
 * Presses a copy button and takes what it would have put on the clipboard, which stays the user's. It is sent to the
 * page's own world as source text, so it may use nothing from outside itself.
 */
export async function interceptCopy({
  selector,
  waitMs,
}: {
  selector: string;
  waitMs: number;
}): Promise<string | null> {
  const { clipboard } = navigator;
  const own = ['writeText', 'write'].map((name) => [name, Object.getOwnPropertyDescriptor(clipboard, name)] as const);
  try {
    return await new Promise<string | null>((resolve) => {
      clipboard.writeText = async (text) => resolve(text);
      clipboard.write = async (items) => {
        const item = items.find(({ types }) => types.includes('text/plain'));
        resolve(item ? await (await item.getType('text/plain')).text() : null);
      };
      setTimeout(() => resolve(null), waitMs);
      document.querySelector<HTMLElement>(selector)?.click();
    });
  } finally {
    for (const [name, descriptor] of own) {
      if (descriptor) Object.defineProperty(clipboard, name, descriptor);
      else Reflect.deleteProperty(clipboard, name);
    }
  }
}
