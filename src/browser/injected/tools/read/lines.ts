import { truncate } from '../../dom/text.ts';
import { statesOf, valueOf } from '../aria.ts';
import { label, refOf } from '../refs.ts';
import type { Redactor } from '../secrets.ts';
import { CELLS, spanOf } from './grid.ts';
import { NAME_CHARS, type Item } from './tree.ts';

const TEXT_CHARS = 1000;
const VALUE_CHARS = 200;
const MAX_LISTED_OPTIONS = 12;

export interface LineFormat {
  redact: Redactor;
  /** Prints only what is needed to choose an element. */
  compact?: boolean;
  href?: boolean;
}

export const refOfItem = ({ element, role, name }: Item): string => refOf(element, role, name);

export const titleOf = ({ kind, role, name }: Item, redact: Redactor): string =>
  label(role, truncate(redact(name), kind === 'text' ? TEXT_CHARS : NAME_CHARS));

const attribute = (name: string, value: string): string => `${name}=${JSON.stringify(truncate(value, VALUE_CHARS))}`;

function optionsOf({ options }: HTMLSelectElement, redact: Redactor): string {
  const labels = [...options].slice(0, MAX_LISTED_OPTIONS).map((option) => truncate(redact(option.label), 40));
  const rest = options.length > MAX_LISTED_OPTIONS ? [`… ${options.length - MAX_LISTED_OPTIONS} more`] : [];
  return `options=${JSON.stringify([...labels, ...rest])}`;
}

function detailsOf({ kind, element, role, name, isHidden }: Item, { redact, compact, href }: LineFormat): string[] {
  const details = statesOf(element, role).map((state) => `[${state}]`);
  if (isHidden) details.push('[hidden]');
  for (const way of CELLS.has(role) ? (['col', 'row'] as const) : [])
    if (spanOf(element, way) > 1) details.push(`[${way}span=${spanOf(element, way)}]`);
  const value = valueOf(element, role);
  if (value) details.push(attribute('value', redact.value(element, value)));
  const tag = element.localName;
  const { type } = element as HTMLInputElement;
  if (tag === 'input' && /^(password|file|date|time|color)/.test(type)) details.push(attribute('type', type));
  const isFrame = role === 'iframe';
  const address = element.getAttribute(tag === 'object' ? 'data' : isFrame ? 'src' : 'href');
  if (address && (href || !compact || !name)) details.push(attribute(isFrame ? 'src' : 'href', redact.url(address)));
  if (isFrame) details.push('… read its ref');
  if (compact || kind !== 'control') return details;
  if (tag === 'select') details.push(optionsOf(element as HTMLSelectElement, redact));
  if (role !== 'link' && getComputedStyle(element).cursor === 'pointer') details.push('[cursor=pointer]');
  return details;
}

/** An item's line, such as `button "Save" [e5] [disabled]`. An element gets its ref when it is first printed. */
export function lineOf(item: Item, format: LineFormat): string {
  const title = titleOf(item, format.redact);
  if (item.kind === 'text')
    return `${title}${item.isHidden ? ' [hidden]' : ''}${item.name.length > TEXT_CHARS ? ' … page.text has the rest' : ''}`;
  return [title, `[${refOfItem(item)}]`, ...detailsOf(item, format)].join(' ');
}
