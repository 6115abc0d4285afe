import { isInteractive, isVisible } from './aria.ts';
import { describe, rootsUnder } from './find.ts';
import { focused, shortened, squeezed } from './flat-tree.ts';
import { refOf } from './refs.ts';
import { isSecret, redactor } from './secrets.ts';
import { wallOf, type Wall } from './blockers.ts';

export interface Changes {
  lines: string[];
  more: number;
  wall: Wall | null;
}

const MAX_LINES = 20;
/** Beyond these, changes are only counted. */
const MAX_NOTED = 200;
const TEXT_CHARS = 120;
const SEARCHED_CHARS = 4000;
const STATES = ['disabled', 'open', 'aria-expanded', 'aria-checked', 'aria-selected', 'aria-pressed', 'aria-invalid'];
const ATTRIBUTES = [...STATES, 'aria-label', 'aria-valuenow', 'src', 'class', 'style', 'hidden'];
const UNSEEN = 'script,style,template,link,meta,title,textarea';

/** Set for each report. Text is hidden before it is cut, or half of a secret could stay. */
let hide = (text: string): string => text;

const quoted = (text: string | null): string =>
  JSON.stringify(shortened(hide(squeezed(text).slice(0, SEARCHED_CHARS)), TEXT_CHARS));
const named = (element: Element): string => `${describe(element)}${isInteractive(element) ? ` ${refOf(element)}` : ''}`;
const showing = (style: string | null): string => String(style?.match(/(display|visibility):[^;]*/g));

function valueOf(field: Element): string {
  const { type, checked, value, files, innerText } = field as HTMLInputElement;
  if (type === 'checkbox' || type === 'radio') return checked ? 'is checked' : 'is unchecked';
  if (field instanceof HTMLSelectElement)
    return `= ${[...field.selectedOptions].map(({ label }) => quoted(label)).join(', ')}`;
  if (files) return `= ${[...files].map(({ name }) => quoted(name)).join(', ')}`;
  return isSecret(field) ? `has ${value.length} hidden characters` : `= ${quoted(value ?? innerText)}`;
}

function added(node: Node): string[] {
  const element = node instanceof Element ? node : node.parentElement;
  if (!node.isConnected || !element || element.closest(UNSEEN) || !isVisible(element)) return [];
  if (element !== node) return [`+ ${quoted(node.textContent)}`];
  if (isInteractive(element)) return [`+ ${named(element)}`];
  const controls = [...element.querySelectorAll('*')]
    .slice(0, MAX_NOTED)
    .filter((one) => isInteractive(one) && isVisible(one));
  const words = quoted((element as HTMLElement).innerText);
  return [`+ ${words === '""' ? describe(element) : words}`, ...controls.map((control) => `+ ${named(control)}`)];
}

function altered(element: Element, attribute: string, was: string | null): string[] {
  const now = element.getAttribute(attribute);
  if (!element.isConnected || now === was) return [];
  if (!isVisible(element)) return [`~ ${describe(element)} is hidden`];
  if (attribute === 'hidden' || attribute === 'style') return added(element);
  if (attribute === 'src') return [`~ ${describe(element)} has another src`];
  return [
    `~ ${named(element)} ${now === null ? `is not ${attribute}` : now ? `${attribute}=${quoted(now)}` : attribute}`,
  ];
}

/** What happens in the document from now on. It costs by the change, where two snapshots would cost by the page. */
class Watch {
  changedAt: number | undefined;
  private hasKeys = false;
  private unnoted = 0;
  private readonly records: MutationRecord[] = [];
  private readonly fields = new Set<Element>();
  private readonly hideEarlier = redactor();
  private readonly focus = focused();
  private readonly ending = new AbortController();
  private readonly observer = new MutationObserver((records) => records.forEach((record) => this.note(record)));

  constructor(readonly onChange = new EventTarget()) {
    const options = { capture: true, signal: this.ending.signal };
    const kinds = { childList: true, characterDataOldValue: true, attributeOldValue: true };
    for (const root of rootsUnder())
      this.observer.observe(root, { subtree: true, attributeFilter: ATTRIBUTES, ...kinds });
    const noteField = (event: Event): void => {
      if (event.composedPath()[0] instanceof Element) this.fields.add(event.composedPath()[0] as Element);
      this.touch();
    };
    addEventListener('input', noteField, options);
    addEventListener('change', noteField, options);
    addEventListener('keydown', () => (this.hasKeys = true), options);
    addEventListener('focusin', () => this.focusLine().length > 0 && this.touch(), options);
    (window as { navigation?: EventTarget }).navigation?.addEventListener(
      'currententrychange',
      () => this.touch(),
      options,
    );
  }

  end(): void {
    this.ending.abort();
    this.observer.disconnect();
  }

  changes(): Changes {
    const hideCurrent = redactor();
    hide = (text) => this.hideEarlier(hideCurrent(text));
    const fresh = new Set(this.records.flatMap(({ addedNodes }) => [...addedNodes]));
    const firstOf = new Map<Node, Set<string | null>>();
    const all = this.records.flatMap((record) => {
      const { type, target, attributeName, oldValue } = record;
      const element = target instanceof Element ? target : target.parentElement;
      if (fresh.has(target) || element?.closest(UNSEEN) || (element as HTMLElement | null)?.isContentEditable)
        return [];
      if (type === 'childList') {
        const gone = [...record.removedNodes].filter(
          (node) => !fresh.has(node) && !(node as Element).matches?.(UNSEEN),
        );
        return [...gone.map((node) => `- ${quoted(node.textContent)}`), ...[...record.addedNodes].flatMap(added)];
      }
      const seen = firstOf.get(target) ?? new Set();
      if (seen.has(attributeName)) return [];
      firstOf.set(target, seen.add(attributeName));
      return attributeName ? altered(element!, attributeName, oldValue) : [`- ${quoted(oldValue)}`, ...added(target)];
    });
    const distinct = new Set(all.filter((line) => !line.endsWith(' ""')));
    // What is drawn again as it was has not changed.
    const net = [...distinct].filter((line) => !distinct.has(`${line[0] === '+' ? '-' : '+'}${line.slice(1)}`));
    const values = [...this.fields].map((field) => `~ ${named(field)} ${valueOf(field)}`);
    const lines = [...values, ...net, ...(values.length > 0 ? [] : this.focusLine())];
    const more = Math.max(0, lines.length - MAX_LINES) + this.unnoted;
    return { lines: lines.slice(0, MAX_LINES), more, wall: wallOf(net.filter((line) => line[0] === '+').join('\n')) };
  }

  /** A button takes the focus whether or not a click on it does anything. */
  private focusLine(): string[] {
    const now = focused();
    return now && now !== this.focus && (this.hasKeys || now.matches(':read-write'))
      ? [`~ ${named(now)} has the focus`]
      : [];
  }

  private note(record: MutationRecord): void {
    const { attributeName, oldValue, target } = record;
    // An animation rewrites styles at every frame.
    if (attributeName === 'style' && showing(oldValue) === showing((target as Element).getAttribute('style'))) return;
    if (this.records.length < MAX_NOTED) this.records.push(record);
    else this.unnoted++;
    this.touch();
  }

  private touch(): void {
    this.changedAt = performance.now();
    this.onChange.dispatchEvent(new Event('change'));
  }
}

let current: Watch | undefined;

/** It ends with the next one, or after `forMs`. */
export function watch(forMs: number): void {
  current?.end();
  const own = (current = new Watch());
  setTimeout(() => own.end(), forMs);
}

export interface Settling {
  /** How long a page that has changed must be still. */
  quietMs: number;
  /** How long to wait for a first change. */
  patienceMs: number;
  maxMs: number;
}

/** The changes since `watch`, once they have stopped. In a new document there are none, but there may be a wall. */
export async function settled({ quietMs, patienceMs, maxMs }: Settling): Promise<Changes> {
  const [own, start] = [current, performance.now()];
  if (!own) return { lines: [], more: 0, wall: wallOf() };
  const left = (): number =>
    Math.min(start + maxMs, own.changedAt === undefined ? start + patienceMs : own.changedAt + quietMs) -
    performance.now();
  while (left() > 0) {
    await new Promise((resolve) => {
      setTimeout(resolve, Math.ceil(left()));
      if (own.changedAt === undefined) own.onChange.addEventListener('change', resolve, { once: true });
    });
  }
  return own.changes();
}
