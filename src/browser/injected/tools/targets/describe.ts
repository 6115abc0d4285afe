import { hasOpaquePart } from '../../../../base/secrets/opaque.ts';
import { isSecretField } from '../../../../base/secrets/redact.ts';
import { ancestors, isWithin } from '../../dom/flat-tree.ts';
import { collapseSpaces } from '../../dom/text.ts';
import { isVisible } from '../../dom/visibility.ts';
import { accessibleName, CONTROLS, FIELDS, LANDMARKS, roleOf, TOGGLES } from '../aria.ts';
import { isSecret } from '../secrets.ts';
import { matchesOf, ownTexts, quote } from './match.ts';

/** An element, in terms that still hold when its page is loaded again. */
export interface TargetDescription {
  /** Selectors that match only it: by its name, then by its markup, in case the name holds a secret. */
  selectors: string[];
  /** Selectors by one of its several texts. If that text was typed, as a suggestion's is, it identifies it best. */
  byParts: string[];
  /** The last resort: its position in the document. */
  position: string;
  /** What it is called, for naming an argument. */
  names: string[];
  isSecret: boolean;
  /** Whether it takes typing. */
  isField: boolean;
  isToggle: boolean;
}

const MAX_NAME_CHARS = 100;
const MAX_TEXTS = 3;
const MAX_SCOPES = 6;
const ATTRIBUTES = ['data-testid', 'data-test-id', 'data-test', 'id', 'name', 'title', 'aria-label', 'href'];
const TABLE_ROW = 'tr, [role="row"]';

/** Whether an id or a class looks written by a person. A generated one changes with the next load or build. */
const isStable = (word: string): boolean =>
  /^[a-z][\w-]*$/i.test(word) &&
  !/\d\d|\d[a-z]|^(css|sc|jss|ng|radix|mui|ember)[\d-]|active|focus|hover|selected|open/i.test(word);

function* byMarkup(element: Element): Generator<string> {
  for (const name of ATTRIBUTES) {
    const value = element.getAttribute(name);
    if (!value || value.length > MAX_NAME_CHARS || /[\n\r]/.test(value)) continue;
    if (name !== 'id') yield `${element.localName}[${name}=${quote(value)}]`;
    else if (isStable(value)) yield `#${value}`;
  }
}

const kindOf = (element: Element): string =>
  CSS.escape(element.localName) +
  (element.hasAttribute('role')
    ? `[role=${quote(element.getAttribute('role')!)}]`
    : [...element.classList].filter(isStable).map((name) => `.${name}`)[0] || '');

/** The short texts in an element, each with the element that has it. */
const textsIn = (outer: Element): [Element, string][] =>
  [outer, ...outer.querySelectorAll(':not(script, style, textarea, option)')]
    .filter((element) => isVisible(element) && !(element as HTMLElement).isContentEditable)
    .flatMap((element) => ownTexts(element).map((text): [Element, string] => [element, text]))
    .filter(([, text]) => text.length <= MAX_NAME_CHARS);

/** Selectors for a row or a card, by a text that it has outside `element`. A word is a better key than a number. */
function* byContent(scope: Element, element?: Element): Generator<string> {
  const texts = textsIn(scope).flatMap(([holder, text]) =>
    (element && isWithin(holder, element)) || hasOpaquePart(text) ? [] : text,
  );
  const wordsFirst = texts.toSorted((one, other) => Number(/^\P{L}*$/u.test(one)) - Number(/^\P{L}*$/u.test(other)));
  const kind = scope.localName === 'tr' ? 'tr' : kindOf(scope);
  for (const text of wordsFirst.slice(0, MAX_TEXTS)) yield `${kind}:has(:text-is(${quote(text)}))`;
}

/** A selector for the element that may also match others: its role and name, or else its text. */
function ownSelectorOf(element: Element): string | undefined {
  const role = roleOf(element);
  const isNamed = CONTROLS.has(role) || LANDMARKS.has(role) || ['heading', 'img', 'table'].includes(role);
  const name = isNamed ? accessibleName(element, role) : '';
  // The name of a part of the page, or of an editor, may be no more than what it holds at present.
  const isContent = (LANDMARKS.has(role) || FIELDS.has(role)) && name === collapseSpaces(element.textContent);
  if (name && name.length <= MAX_NAME_CHARS && !isContent) return `role=${role}[name=${quote(name)}]`;
  const [first] = FIELDS.has(role) || LANDMARKS.has(role) ? [] : textsIn(element);
  return first && element.textContent.length <= 2 * MAX_NAME_CHARS ? `text=${quote(first[1])}` : undefined;
}

/** A selector within each of the element's nearest ancestors that can be named. */
function* scoped(element: Element, inner: string, isRead: boolean): Generator<string> {
  for (const up of ancestors(element).slice(1, 1 + MAX_SCOPES))
    for (const scope of [...byMarkup(up), ...(isRead ? [] : byContent(up, element))]) yield `${scope} >> ${inner}`;
}

function* namedCandidates(element: Element, isRead: boolean): Generator<string> {
  // What is read must not be found by its own text, which is what changes.
  const own = isRead && !LANDMARKS.has(roleOf(element)) ? undefined : ownSelectorOf(element);
  if (!own) return;
  const row = element.parentElement?.closest(TABLE_ROW);
  // A row's button is tied to its row even if it is the only one, or it would be taken for another row's.
  if (row && /^role=(button|checkbox)/.test(own))
    for (const scope of byContent(row, element)) yield `${scope} >> ${own}`;
  yield own;
  yield* scoped(element, own, isRead);
}

function* unnamedCandidates(element: Element, isRead: boolean): Generator<string> {
  const row = isRead ? undefined : element.parentElement?.closest(TABLE_ROW);
  for (const inner of row ? [...byMarkup(element), kindOf(element)] : [])
    for (const scope of byContent(row!, element)) yield `${scope} >> ${inner}`;
  yield* byMarkup(element);
  yield kindOf(element);
  yield* scoped(element, kindOf(element), isRead);
}

/** The first selector that matches only the element, as a list of one or none. */
function firstFitting(element: Element, candidates: Iterable<string>): string[] {
  for (const selector of candidates) {
    const [found, other] = matchesOf(selector);
    const isIt = found === element || (/(^|>> )text="/.test(selector) && isWithin(found ?? null, element));
    if (isIt && !other) return [selector];
  }
  return [];
}

function positionOf(element: Element): string {
  const parent = element.parentNode!;
  const siblings = [...parent.children].filter(({ localName }) => localName === element.localName);
  const own = CSS.escape(element.localName) + (siblings[1] ? `:nth-of-type(${siblings.indexOf(element) + 1})` : '');
  if (parent instanceof ShadowRoot) return `${positionOf(parent.host)} >> ${own}`;
  return parent instanceof Element ? `${positionOf(parent)} > ${own}` : own;
}

/** What a field is called, and whether its value is a secret. */
export function namesOf(element: Element): Pick<TargetDescription, 'names' | 'isSecret'> {
  const label = accessibleName(element);
  const own = label === collapseSpaces(element.textContent) ? [] : [label];
  const names = [...own, element.getAttribute('name'), isStable(element.id) && element.id].flatMap((name) =>
    name ? name.slice(0, MAX_NAME_CHARS) : [],
  );
  const { value } = element as Partial<HTMLInputElement>;
  const isMasked = getComputedStyle(element).getPropertyValue('-webkit-text-security') !== 'none';
  return { names, isSecret: isSecret(element) || isMasked || own.some((name) => isSecretField(name, value)) };
}

export function describeTarget(element: Element, isRead = false): TargetDescription {
  const selectors = [namedCandidates, unnamedCandidates].flatMap((of) => firstFitting(element, of(element, isRead)));
  const hasParts = !isRead && element.textContent.length <= 2 * MAX_NAME_CHARS && textsIn(element).length > 1;
  const byParts = hasParts ? [...byContent(element)].flatMap((selector) => firstFitting(element, [selector])) : [];
  const [isField, isToggle] = [element.matches(':read-write'), TOGGLES.has(roleOf(element))];
  return { selectors, byParts, position: positionOf(element), ...namesOf(element), isField, isToggle };
}
