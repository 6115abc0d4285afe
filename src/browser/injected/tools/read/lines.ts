import { statesOf, valueOf } from '../aria.ts';
import { shortened } from '../flat-tree.ts';
import { label, refOf } from '../refs.ts';
import type { Redactor } from '../secrets.ts';
import { NAME_CHARS, type Item } from './tree.ts';

const TEXT_CHARS = 1000;
const VALUE_CHARS = 200;
const LISTED_OPTIONS = 12;

export interface Manner {
  hide: Redactor;
  /** Only what is needed to choose an element. */
  compact?: boolean;
  href?: boolean;
}

export const refOfItem = ({ element, role, name }: Item): string => refOf(element, role, name);

export const titleOf = ({ kind, role, name }: Item, hide: Redactor): string =>
  label(role, shortened(hide(name), kind === 'text' ? TEXT_CHARS : NAME_CHARS));

const attribute = (name: string, value: string): string => `${name}=${JSON.stringify(shortened(value, VALUE_CHARS))}`;

function optionsOf({ options }: HTMLSelectElement, hide: Redactor): string {
  const labels = [...options].slice(0, LISTED_OPTIONS).map((option) => shortened(hide(option.label), 40));
  const rest = options.length > LISTED_OPTIONS ? [`… ${options.length - LISTED_OPTIONS} more`] : [];
  return `options=${JSON.stringify([...labels, ...rest])}`;
}

function detailsOf({ kind, element, role, name, isHidden }: Item, { hide, compact, href }: Manner): string[] {
  const details = statesOf(element, role).map((state) => `[${state}]`);
  if (isHidden) details.push('[hidden]');
  const value = valueOf(element, role);
  if (value) details.push(attribute('value', hide.value(element, value)));
  const tag = element.localName;
  const { type } = element as HTMLInputElement;
  if (tag === 'input' && /^(password|file|date|time|color)/.test(type)) details.push(attribute('type', type));
  const address = element.getAttribute(tag === 'iframe' ? 'src' : 'href');
  if (address && (href || !compact || !name))
    details.push(attribute(tag === 'iframe' ? 'src' : 'href', hide.url(address)));
  if (tag === 'iframe') details.push('… read its ref');
  if (compact || kind !== 'control') return details;
  if (tag === 'select') details.push(optionsOf(element as HTMLSelectElement, hide));
  if (role !== 'link' && getComputedStyle(element).cursor === 'pointer') details.push('[cursor=pointer]');
  return details;
}

/** `button "Save" [e5] [disabled]`. An element gets its ref when it is first printed. */
export function lineOf(item: Item, manner: Manner): string {
  const title = titleOf(item, manner.hide);
  if (item.kind === 'text')
    return `${title}${item.isHidden ? ' [hidden]' : ''}${item.name.length > TEXT_CHARS ? ' … page.text has the rest' : ''}`;
  return [title, `[${refOfItem(item)}]`, ...detailsOf(item, manner)].join(' ');
}
