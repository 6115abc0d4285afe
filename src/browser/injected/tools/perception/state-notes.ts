import type { Readiness } from '../../../../contract/page/read-views.ts';
import type { Blocker, PageType, SceneFacts } from '../../../../contract/page/perception-views.ts';
import { findAncestor, focusedElement, isWithin } from '../../dom/flat-tree.ts';
import { truncate } from '../../dom/text.ts';
import { isInViewport } from '../../dom/visibility.ts';
import { DIALOGS, FIELDS, roleOf, valueOf } from '../aria.ts';
import { refOfItem } from '../read/lines.ts';
import { SIGN_IN } from '../read/readiness.ts';
import type { Item } from '../read/tree.ts';
import type { Redactor } from '../secrets.ts';

const COOKIES = /\bcookies?\b/i;
/** Labels of the buttons that dismiss a cookie banner, the most private choice first. */
const DISMISSALS = [
  /^(reject|decline|deny|refuse)|(necessary|essential)( cookies)? only|only (necessary|essential)/i,
  /^(accept|allow|agree|i agree|got it|ok|okay|close|dismiss)\b/i,
];
const PAYWALL = /subscribe to (continue|read|unlock)|subscribers only|free articles/i;
const SIGN_IN_WALL = /(sign|log) ?(in|up) to (continue|view|see|read)/i;

const isOverlay = (element: Element): boolean =>
  DIALOGS.has(roleOf(element)) || /fixed|sticky/.test(getComputedStyle(element).position);

/** The first overlay whose text matches `pattern`, with its controls. */
function findOverlay(pattern: RegExp, items: Item[]): { words: string; controls: Item[] } | undefined {
  for (const { role, name, element } of items) {
    const overlay = role !== 'link' && role !== 'button' && pattern.test(name) && findAncestor(element, isOverlay);
    if (!overlay || !isInViewport(overlay.getBoundingClientRect())) continue;
    return {
      words: name,
      controls: items.filter((item) => item.kind === 'control' && isWithin(item.element, overlay)),
    };
  }
  return undefined;
}

export function blockersOf(items: Item[], { state, evidence }: Readiness, type: PageType, redact: Redactor): Blocker[] {
  const blockers: Blocker[] = [];
  const add = (kind: Blocker['type'], words: string, dismissal?: Item): unknown =>
    blockers.push({
      type: kind,
      description: truncate(redact(words), 120),
      autoDismissable: !!dismissal,
      ...(dismissal && { dismissRef: refOfItem(dismissal) }),
    });
  if (state === 'challenge') add('captcha', evidence[0]!);
  const signIn = findOverlay(SIGN_IN_WALL, items);
  if (signIn) add('auth_wall', signIn.words);
  else if (state === 'login' && type !== 'login' && type !== 'signup' && type !== 'settings')
    add('auth_wall', evidence[0]!);
  const paywall = findOverlay(PAYWALL, items);
  if (paywall) add('paywall', paywall.words);
  const banner = findOverlay(COOKIES, items);
  const dismissal = DISMISSALS.map((pattern) => banner?.controls.find(({ name }) => pattern.test(name))).find(Boolean);
  if (banner && (dismissal || /consent|we use|uses cookies/i.test(banner.words)))
    add('cookie_banner', banner.words, dismissal);
  return blockers;
}

const formOf = ({ element }: Item): Element | undefined =>
  findAncestor(element, (one) => one.matches('form, [role=form]'));

/** The form that has the focus, or else the form with most fields. Fields outside any form count as one form. */
export function activeForm(controls: Item[]): { members: Item[]; note: SceneFacts['form'] } {
  const isField = ({ role }: Item): boolean => FIELDS.has(role) && role !== 'searchbox';
  const groups = [...Map.groupBy(controls.filter(isField), formOf)].filter(([form, all]) => form || all.length > 1);
  const active = focusedElement();
  const [form, fields] =
    groups.find(([, all]) => all.some(({ element }) => element === active)) ??
    groups.toSorted(([, one], [, other]) => other.length - one.length)[0] ??
    [];
  if (!fields) return { members: [], note: null };
  const buttons = controls.filter((item) => item.role === 'button' && formOf(item) === form);
  const isWorded = ({ name }: Item): boolean =>
    SIGN_IN.test(name) || /^(submit|send|save|continue|next|pay|place|create)\b/i.test(name);
  const submits = buttons.filter(({ element }) => form && (element as HTMLButtonElement).type === 'submit');
  const submit = submits.find(isWorded) ?? submits[0] ?? buttons.find(isWorded);
  const filled = fields.filter(({ element, role }) => valueOf(element, role)).length;
  return {
    members: submit ? [...fields, submit] : fields,
    note: { filled, fields: fields.length, submitRef: submit ? refOfItem(submit) : null },
  };
}
