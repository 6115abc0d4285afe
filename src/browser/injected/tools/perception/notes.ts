import type { Readiness } from '../../../../contract/page/read-views.ts';
import type { Blocker, PageType, SceneFacts } from '../../../../contract/page/scene-views.ts';
import { DIALOGS, FIELDS, roleOf, valueOf } from '../aria.ts';
import { shortened, closest, focused, isInViewport, isWithin } from '../flat-tree.ts';
import { refOfItem } from '../read/lines.ts';
import { SIGN_IN } from '../read/readiness.ts';
import type { Item } from '../read/tree.ts';
import type { Redactor } from '../secrets.ts';

const COOKIES = /\bcookies?\b/i;
/** The answer that gives least away comes first. */
const DISMISSALS = [
  /^(reject|decline|deny|refuse)|(necessary|essential)( cookies)? only|only (necessary|essential)/i,
  /^(accept|allow|agree|i agree|got it|ok|okay|close|dismiss)\b/i,
];
const PAYWALL = /subscribe to (continue|read|unlock)|subscribers only|free articles/i;
const SIGN_IN_WALL = /(sign|log) ?(in|up) to (continue|view|see|read)/i;

const floats = (element: Element): boolean =>
  DIALOGS.has(roleOf(element)) || /fixed|sticky/.test(getComputedStyle(element).position);

/** The first thing that lies over the page and says this. */
function overlaySaying(pattern: RegExp, items: Item[]): { words: string; controls: Item[] } | undefined {
  for (const { role, name, element } of items) {
    const overlay = role !== 'link' && role !== 'button' && pattern.test(name) && closest(element, floats);
    if (!overlay || !isInViewport(overlay.getBoundingClientRect())) continue;
    return {
      words: name,
      controls: items.filter((item) => item.kind === 'control' && isWithin(item.element, overlay)),
    };
  }
  return undefined;
}

export function blockersOf(items: Item[], { state, evidence }: Readiness, type: PageType, hide: Redactor): Blocker[] {
  const blockers: Blocker[] = [];
  const add = (kind: Blocker['type'], words: string, way?: Item): unknown =>
    blockers.push({
      type: kind,
      description: shortened(hide(words), 120),
      autoDismissable: !!way,
      ...(way && { dismissRef: refOfItem(way) }),
    });
  if (state === 'challenge') add('captcha', evidence[0]!);
  const signIn = overlaySaying(SIGN_IN_WALL, items);
  if (signIn) add('auth_wall', signIn.words);
  else if (state === 'login' && type !== 'login' && type !== 'signup' && type !== 'settings')
    add('auth_wall', evidence[0]!);
  const paywall = overlaySaying(PAYWALL, items);
  if (paywall) add('paywall', paywall.words);
  const banner = overlaySaying(COOKIES, items);
  const way = DISMISSALS.map((pattern) => banner?.controls.find(({ name }) => pattern.test(name))).find(Boolean);
  if (banner && (way || /consent|we use|uses cookies/i.test(banner.words))) add('cookie_banner', banner.words, way);
  return blockers;
}

const formOf = ({ element }: Item): Element | undefined => closest(element, (one) => one.matches('form, [role=form]'));

/** The form that has the focus, or else the one with most fields. Fields that are in none count as one. */
export function activeForm(controls: Item[]): { members: Item[]; note: SceneFacts['form'] } {
  const isField = ({ role }: Item): boolean => FIELDS.has(role) && role !== 'searchbox';
  const groups = [...Map.groupBy(controls.filter(isField), formOf)].filter(([form, all]) => form || all.length > 1);
  const active = focused();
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
