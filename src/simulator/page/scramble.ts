/** Elements whose children get no wrappers, being part of a text or only of certain kinds. */
const TAKES_NO_WRAPPERS = 'p, h1, h2, h3, h4, h5, h6, ul, ol, table, pre, code, span, a, button, label, svg, math';
const NEVER_WRAPPED = 'script, style, span, a, b, i, em, strong, code, br, svg, input';
const REFERENCES = ['id', 'for', 'aria-controls', 'aria-labelledby', 'aria-describedby'];
/** Matches a class, id or data attribute in a selector, and also quoted text so that it can be skipped. */
const NAMES_IN_SELECTOR = /"[^"]*"|'[^']*'|([.#])((?:[\w-]|\\.)+)|\[(data-[\w-]+)/g;

function hash(text: string): number {
  let value = 0x811c9dc5;
  for (const letter of text) value = Math.imul(value ^ letter.charCodeAt(0), 0x01000193);
  return (value ^ (value >>> 15)) >>> 0;
}

type Method = (this: unknown, ...args: string[]) => unknown;

function patch(prototype: object, names: string[], wrap: (original: Method) => Method): void {
  for (const name of names) Reflect.set(prototype, name, wrap(Reflect.get(prototype, name) as Method));
}

/**
 * A redesign, for any skin: from now on every class, id and data attribute gets another name as it enters the page,
 * and boxes get wrappers, all by the seed. As in a real build, things of one kind change alike, and the page's own
 * script and styles go on working: its lookups are translated, in its own world only. The editor's text is left alone.
 */
export function scramble(seed: number): void {
  const given = new Set<string>();
  const renamed = (name: string): string => {
    if (given.has(name)) return name;
    const fresh = `${name.startsWith('data-') ? 'data-' : ''}x${hash(`${seed} ${name}`).toString(36)}`;
    given.add(fresh);
    return fresh;
  };
  const translated = (selector: string): string =>
    selector.replaceAll(NAMES_IN_SELECTOR, (whole, mark?: string, name?: string, attribute?: string) =>
      attribute ? `[${renamed(attribute)}` : mark ? mark + renamed(name!.replaceAll('\\', '')) : whole,
    );

  function rename(element: Element): void {
    for (const attribute of Array.from(element.attributes)) {
      const { name, value } = attribute;
      if (name === 'class' || REFERENCES.includes(name)) {
        const fresh = value.replaceAll(/\S+/g, renamed);
        if (fresh !== value) attribute.value = fresh;
      } else if (name.startsWith('data-') && !given.has(name)) {
        element.removeAttributeNode(attribute);
        element.setAttribute(renamed(name), value);
      }
    }
    if (element instanceof HTMLStyleElement)
      for (const rule of element.sheet?.cssRules ?? [])
        if (rule instanceof CSSStyleRule) rule.selectorText = translated(rule.selectorText);
  }

  const seen = new WeakSet<Element>();
  function wrap(element: Element): void {
    const parent = element.parentElement;
    if (seen.has(element) || !parent || !document.body.contains(parent)) return;
    seen.add(element);
    if (element.matches(NEVER_WRAPPED) || parent.closest(TAKES_NO_WRAPPERS)) return;
    const kind = hash(`${seed} ${element.localName} ${element.className}`);
    const takesNoRoom = /flex|grid|contents|inline/.test(getComputedStyle(parent).display);
    for (let depth = 0; depth < kind % 3; depth++) {
      const wrapper = Object.assign(document.createElement('div'), { className: renamed(`wrapper${kind}-${depth}`) });
      if (takesNoRoom) wrapper.style.display = 'contents';
      seen.add(wrapper);
      element.replaceWith(wrapper);
      wrapper.append(element);
    }
  }

  const isOurs = (node: Node): node is Element =>
    node instanceof Element && node.isConnected && !node.parentElement?.isContentEditable;
  function redesign(root: Element): void {
    const elements = [root, ...root.querySelectorAll('*')].filter(isOurs);
    for (const element of elements) rename(element);
    for (const element of elements) wrap(element);
  }
  const observer = new MutationObserver((records) => {
    for (const { type, target, addedNodes } of records) {
      if (type === 'attributes' && isOurs(target)) rename(target);
      for (const node of addedNodes) if (isOurs(node)) redesign(node);
    }
    observer.takeRecords();
  });
  observer.observe(document, { subtree: true, childList: true, attributes: true });
  redesign(document.documentElement);

  // What was drawn a moment ago still has its old names.
  const underBothNames = (original: Method): Method =>
    function (selector: string) {
      return original.call(this, `${selector}, ${translated(selector)}`);
    };
  const underEitherName = (original: Method): Method =>
    function (name: string) {
      const found = original.call(this, name);
      const mayBeRenamed = this instanceof Document || name.startsWith('data-');
      return found || found === '' || !mayBeRenamed ? found : original.call(this, renamed(name));
    };
  patch(Document.prototype, ['querySelector', 'querySelectorAll'], underBothNames);
  patch(Element.prototype, ['querySelector', 'querySelectorAll', 'closest', 'matches'], underBothNames);
  patch(Document.prototype, ['getElementById'], underEitherName);
  patch(Element.prototype, ['getAttribute', 'hasAttribute', 'removeAttribute'], underEitherName);
  patch(
    DOMTokenList.prototype,
    ['add', 'remove', 'toggle', 'contains'],
    (original) =>
      function (...names: string[]) {
        return original.apply(
          this,
          names.map((name) => (typeof name === 'string' ? renamed(name) : name)),
        );
      },
  );
  // The page asks which of an element's attributes are its own markers.
  patch(
    Element.prototype,
    ['getAttributeNames'],
    (original) =>
      function () {
        return (original.call(this) as string[]).map((name) => (name === renamed('data-sim') ? 'data-sim' : name));
      },
  );
  const attributeOf = (key: string | symbol): string => `data-${String(key).replaceAll(/[A-Z]/g, '-$&').toLowerCase()}`;
  Object.defineProperty(HTMLElement.prototype, 'dataset', {
    get(this: HTMLElement) {
      return new Proxy(
        {},
        {
          get: (_, key) => this.getAttribute(attributeOf(key)) ?? undefined,
          set: (_, key, value: string) => (this.setAttribute(attributeOf(key), value), true),
        },
      );
    },
  });
}
