/**
 * A form's fields shadow its DOM members: in `<form><input name="children">`, `form.children` is the input, even in an
 * isolated world. So the build renames each of these members in the chat bundle to an alias that no field has, and
 * `defineAliases` points the alias at the real member. Code that walks the page needs no checks of its own.
 */
export const FORM_PROPERTIES = [
  'parentNode parentElement childNodes children firstChild lastChild nextSibling previousSibling childElementCount',
  'firstElementChild lastElementChild nextElementSibling previousElementSibling shadowRoot assignedSlot ownerDocument',
  'nodeType nodeName nodeValue localName tagName namespaceURI attributes className classList dataset isConnected',
  'textContent innerText innerHTML outerHTML ariaLabel ariaHidden ariaExpanded ariaBusy tabIndex isContentEditable',
].flatMap((names) => names.split(' '));

export const FORM_METHODS = [
  'matches closest contains querySelector querySelectorAll compareDocumentPosition getRootNode checkVisibility',
  'getAttribute getAttributeNames hasAttribute setAttribute removeAttribute toggleAttribute cloneNode',
  'append appendChild prepend remove replaceWith replaceChildren click focus dispatchEvent addEventListener',
  'getBoundingClientRect getClientRects scrollTo scrollIntoView',
].flatMap((names) => names.split(' '));

export const aliasOf = (name: string): string => `${name}$surf`;

/** Defines the aliases. Must run in the chat script's world before anything else. */
export function defineAliases(): void {
  for (const name of [...FORM_PROPERTIES, ...FORM_METHODS]) {
    // The build renames by name alone, so on a non-DOM object the alias forwards to the original name.
    Object.defineProperty(Object.prototype, aliasOf(name), {
      configurable: true,
      get(this: Record<string, unknown>): unknown {
        return this[name];
      },
      set(this: Record<string, unknown>, value: unknown) {
        this[name] = value;
      },
    });
    for (const { prototype } of [EventTarget, Node, Element, HTMLElement]) {
      const member = Object.getOwnPropertyDescriptor(prototype, name);
      if (member) Object.defineProperty(prototype, aliasOf(name), member);
    }
  }
}
