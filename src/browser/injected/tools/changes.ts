import { allRoots, focusedElement } from '../dom/flat-tree.ts';
import { collapseSpaces, truncate } from '../dom/text.ts';
import { isVisible } from '../dom/visibility.ts';
import { findAccessBlock, type AccessBlock } from './access-block.ts';
import { isInteractive } from './aria.ts';
import { describe } from './find.ts';
import { refOf } from './refs.ts';
import { isSecret, redactor } from './secrets.ts';

export interface Changes {
  lines: string[];
  more: number;
  accessBlock: AccessBlock | null;
  /** A link with `download` was followed. The browser announces the download only later. */
  asksDownload?: boolean;
}

const MAX_LINES = 20;
/** Mutations beyond this many are only counted. */
const MAX_RECORDS = 200;
const TEXT_CHARS = 120;
const SEARCHED_CHARS = 4000;
const STATES = ['disabled', 'open', 'aria-expanded', 'aria-checked', 'aria-selected', 'aria-pressed', 'aria-invalid'];
const ATTRIBUTES = [...STATES, 'aria-label', 'aria-valuenow', 'src', 'class', 'style', 'hidden'];
const IGNORED = 'script,style,template,link,meta,title,textarea';

/** The current report's redactor. Text is redacted before it is truncated, or half of a secret could remain. */
let redact = (text: string): string => text;

const quoted = (text: string | null): string =>
  JSON.stringify(truncate(redact(collapseSpaces(text).slice(0, SEARCHED_CHARS)), TEXT_CHARS));
const describeWithRef = (element: Element): string =>
  `${describe(element)}${isInteractive(element) ? ` ${refOf(element)}` : ''}`;
const visibilityStyles = (style: string | null): string => String(style?.match(/(display|visibility):[^;]*/g));

function describeValue(field: Element): string {
  const { type, checked, value, files, innerText } = field as HTMLInputElement;
  if (type === 'checkbox' || type === 'radio') return checked ? 'is checked' : 'is unchecked';
  if (field instanceof HTMLSelectElement)
    return `= ${[...field.selectedOptions].map(({ label }) => quoted(label)).join(', ')}`;
  if (files) return `= ${[...files].map(({ name }) => quoted(name)).join(', ')}`;
  return isSecret(field) ? `has ${value.length} hidden characters` : `= ${quoted(value ?? innerText)}`;
}

function added(node: Node): string[] {
  const element = node instanceof Element ? node : node.parentElement;
  if (!node.isConnected || !element || element.closest(IGNORED) || !isVisible(element)) return [];
  if (element !== node) return [`+ ${quoted(node.textContent)}`];
  if (isInteractive(element)) return [`+ ${describeWithRef(element)}`];
  const controls = [...element.querySelectorAll('*')]
    .slice(0, MAX_RECORDS)
    .filter((one) => isInteractive(one) && isVisible(one));
  const words = quoted((element as HTMLElement).innerText);
  return [
    `+ ${words === '""' ? describe(element) : words}`,
    ...controls.map((control) => `+ ${describeWithRef(control)}`),
  ];
}

function altered(element: Element, attribute: string, was: string | null): string[] {
  const now = element.getAttribute(attribute);
  if (!element.isConnected || now === was) return [];
  if (!isVisible(element)) return [`~ ${describe(element)} is hidden`];
  if (attribute === 'hidden' || attribute === 'style') return added(element);
  // Class names mean nothing to a reader, but a new one is often the only sign that a click did something.
  if (attribute === 'class') return [`~ ${describeWithRef(element)} is styled differently`];
  if (attribute === 'src') return [`~ ${describe(element)} has another src`];
  return [
    `~ ${describeWithRef(element)} ${now === null ? `is not ${attribute}` : now ? `${attribute}=${quoted(now)}` : attribute}`,
  ];
}

/** Records the document's changes. Its cost grows with the changes, whereas two snapshots would grow with the page. */
class ChangeRecorder {
  changedAt: number | undefined;
  readonly onChange = new EventTarget();
  private hasKeys = false;
  private asksDownload = false;
  private dropped = 0;
  private readonly records: MutationRecord[] = [];
  private readonly fields = new Set<Element>();
  private readonly redactEarlier = redactor();
  private readonly focus = focusedElement();
  private readonly ending = new AbortController();
  private readonly observer = new MutationObserver((records) => records.forEach((record) => this.note(record)));

  constructor() {
    const options = { capture: true, signal: this.ending.signal };
    const kinds = { childList: true, characterDataOldValue: true, attributeOldValue: true };
    for (const root of allRoots())
      this.observer.observe(root, { subtree: true, attributeFilter: ATTRIBUTES, ...kinds });
    const noteField = (event: Event): void => {
      if (event.composedPath()[0] instanceof Element) this.fields.add(event.composedPath()[0] as Element);
      this.touch();
    };
    addEventListener('input', noteField, options);
    addEventListener('change', noteField, options);
    addEventListener('keydown', () => (this.hasKeys = true), options);
    addEventListener('focusin', () => this.focusLine().length > 0 && this.touch(), options);
    const noteDownload = ({ downloadRequest }: NavigateEvent): void => {
      if (downloadRequest === null) return;
      this.asksDownload = true;
      this.touch();
    };
    window.navigation?.addEventListener('navigate', noteDownload, options);
    window.navigation?.addEventListener('currententrychange', () => this.touch(), options);
  }

  end(): void {
    this.ending.abort();
    this.observer.disconnect();
  }

  changes(): Changes {
    const redactCurrent = redactor();
    redact = (text) => this.redactEarlier(redactCurrent(text));
    const fresh = new Set(this.records.flatMap(({ addedNodes }) => [...addedNodes]));
    const seenAttributes = new Map<Node, Set<string | null>>();
    const all = this.records.flatMap((record) => {
      const { type, target, attributeName, oldValue } = record;
      const element = target instanceof Element ? target : target.parentElement;
      if (fresh.has(target) || element?.closest(IGNORED) || (element as HTMLElement | null)?.isContentEditable)
        return [];
      if (type === 'childList') {
        const gone = [...record.removedNodes].filter(
          (node) => !fresh.has(node) && !(node as Element).matches?.(IGNORED),
        );
        return [...gone.map((node) => `- ${quoted(node.textContent)}`), ...[...record.addedNodes].flatMap(added)];
      }
      const seen = seenAttributes.get(target) ?? new Set();
      if (seen.has(attributeName)) return [];
      seenAttributes.set(target, seen.add(attributeName));
      return attributeName ? altered(element!, attributeName, oldValue) : [`- ${quoted(oldValue)}`, ...added(target)];
    });
    const distinct = new Set(all.filter((line) => !line.endsWith(' ""')));
    // Content that was removed and added again unchanged is not a change.
    const net = [...distinct].filter((line) => !distinct.has(`${line[0] === '+' ? '-' : '+'}${line.slice(1)}`));
    const values = [...this.fields].map((field) => `~ ${describeWithRef(field)} ${describeValue(field)}`);
    const lines = [...values, ...net, ...(values.length > 0 ? [] : this.focusLine())];
    const more = Math.max(0, lines.length - MAX_LINES) + this.dropped;
    return {
      lines: lines.slice(0, MAX_LINES),
      more,
      asksDownload: this.asksDownload,
      accessBlock: findAccessBlock(net.filter((line) => line[0] === '+').join('\n')),
    };
  }

  /** Reports a focus change after a key or into a field. A button takes focus even when its click does nothing. */
  private focusLine(): string[] {
    const now = focusedElement();
    return now && now !== this.focus && (this.hasKeys || now.matches(':read-write'))
      ? [`~ ${describeWithRef(now)} has the focus`]
      : [];
  }

  private note(record: MutationRecord): void {
    const { attributeName, oldValue, target } = record;
    // An animation rewrites styles at every frame.
    if (
      attributeName === 'style' &&
      visibilityStyles(oldValue) === visibilityStyles((target as Element).getAttribute('style'))
    )
      return;
    if (this.records.length < MAX_RECORDS) this.records.push(record);
    else this.dropped++;
    this.touch();
  }

  private touch(): void {
    this.changedAt = performance.now();
    this.onChange.dispatchEvent(new Event('change'));
  }
}

let current: ChangeRecorder | undefined;

/** Starts recording changes, until the next call or for `forMs`. */
export function recordChanges(forMs: number): void {
  current?.end();
  const own = (current = new ChangeRecorder());
  setTimeout(() => own.end(), forMs);
}

interface SettleOptions {
  /** How long the page must stay unchanged after a change. */
  quietMs: number;
  /** How long to wait for a first change. */
  patienceMs: number;
  maxMs: number;
}

/** The changes since `recordChanges`, once they have stopped. A new document has none, but may block access. */
export async function waitForChanges({ quietMs, patienceMs, maxMs }: SettleOptions): Promise<Changes> {
  const [own, start] = [current, performance.now()];
  if (!own) return { lines: [], more: 0, accessBlock: findAccessBlock() };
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
