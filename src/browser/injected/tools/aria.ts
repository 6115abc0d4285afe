import { computeAccessibleName } from 'dom-accessibility-api';
import { collapseSpaces } from '../dom/text.ts';
import { isVisible } from '../dom/visibility.ts';
import { renderedLine } from './rendered-text.ts';

const words = (list: string): Set<string> => new Set(list.split(' '));

export const FIELDS = words('textbox searchbox combobox listbox spinbutton slider');
export const TOGGLES = words('checkbox radio switch menuitemcheckbox menuitemradio');
export const CONTROLS = new Set([...FIELDS, ...TOGGLES, ...words('button link tab menuitem option treeitem')]);
export const DIALOGS = words('dialog alertdialog');
export const LANDMARKS = new Set([
  ...DIALOGS,
  ...words('banner navigation main complementary contentinfo form search region alert status log iframe'),
  ...words('menu menubar tablist tabpanel toolbar tree grid radiogroup progressbar'),
]);
const NAMED_BY_CONTENT = new Set([...TOGGLES, ...words('button link tab menuitem option treeitem heading')]);
/** An element with no role and more text than this is a section of the page, and its text is not its name. */
const MAX_CONTENT_CHARS = 400;
const NO_ROLE = words('presentation none generic');

const SAME_AS_TAG = 'article button canvas dialog figure form iframe img main option search table video'.split(' ');
const tagRoles = new Map(
  Object.entries({
    ...Object.fromEntries(SAME_AS_TAG.map((tag) => [tag, tag])),
    aside: 'complementary',
    embed: 'iframe',
    fieldset: 'group',
    frame: 'iframe',
    li: 'listitem',
    nav: 'navigation',
    object: 'iframe',
    ol: 'list',
    output: 'status',
    p: 'paragraph',
    progress: 'progressbar',
    summary: 'button',
    td: 'cell',
    textarea: 'textbox',
    th: 'columnheader',
    tr: 'row',
    ul: 'list',
    ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, 'heading'])),
  }),
);

const inputRoles = new Map(
  Object.entries({
    ...Object.fromEntries(['button', 'submit', 'reset', 'image', 'file', 'color'].map((type) => [type, 'button'])),
    checkbox: 'checkbox',
    radio: 'radio',
    range: 'slider',
    number: 'spinbutton',
    search: 'searchbox',
  }),
);

const isLabelled = (element: Element): boolean =>
  element.hasAttribute('aria-label') || element.hasAttribute('aria-labelledby');

function implicitRole(element: Element): string {
  const tag = element.localName;
  switch (tag) {
    case 'a':
      return element.hasAttribute('href') ? 'link' : 'generic';
    case 'input':
      return element.hasAttribute('list')
        ? 'combobox'
        : (inputRoles.get((element as HTMLInputElement).type) ?? 'textbox');
    case 'select':
      return element.hasAttribute('multiple') ? 'listbox' : 'combobox';
    case 'section':
      return isLabelled(element) ? 'region' : 'generic';
    case 'header':
    case 'footer':
      if (element.closest('article, aside, main, nav, section, dialog')) return 'generic';
      return tag === 'header' ? 'banner' : 'contentinfo';
    default:
      return (element.getAttribute('contenteditable') ?? 'false') === 'false'
        ? (tagRoles.get(tag) ?? 'generic')
        : 'textbox';
  }
}

export function roleOf(element: Element): string {
  const given = element.getAttribute('role')?.match(/[a-z-]+/)?.[0];
  if (given && !NO_ROLE.has(given)) return given;
  const implicit = implicitRole(element);
  return given && !CONTROLS.has(implicit) ? 'generic' : implicit;
}

/** Elements that can contribute something other than their text to a name. */
const NAME_SOURCES = '[aria-label], [aria-labelledby], [aria-hidden], [alt], [title], svg, input, select, textarea';

/** A fast path for common names. The full algorithm searches the whole document for each button's labels. */
function plainName(element: Element, role: string): string {
  if (isLabelled(element)) return element.hasAttribute('aria-labelledby') ? '' : collapseSpaces(element.ariaLabel);
  if (!NAMED_BY_CONTENT.has(role)) return '';
  if (!element.firstElementChild && !element.shadowRoot) return collapseSpaces(element.textContent);
  return element.querySelector(NAME_SOURCES) ? '' : renderedLine(element);
}

function fallbackName(element: Element, role: string): string {
  const hint = ['placeholder', 'aria-placeholder', 'data-placeholder', 'title'].map((name) =>
    element.getAttribute(name),
  );
  const isShort = role === 'generic' && element.textContent.length <= MAX_CONTENT_CHARS;
  const content = NAMED_BY_CONTENT.has(role) || isShort ? renderedLine(element) : '';
  return content || collapseSpaces(hint.find(Boolean) ?? '');
}

export function accessibleName(element: Element, role = roleOf(element)): string {
  if (!CONTROLS.has(role) && !isLabelled(element) && !['heading', 'img', 'table', 'group'].includes(role))
    return fallbackName(element, role);
  return (
    plainName(element, role) ||
    collapseSpaces(computeAccessibleName(element, { hidden: !isVisible(element) })) ||
    fallbackName(element, role)
  );
}

export const nameIncludesText = (role: string): boolean => NAMED_BY_CONTENT.has(role) || role === 'generic';

/** A field's value. Undefined for any other element. */
export function valueOf(element: Element, role: string): string | undefined {
  const field = element as HTMLInputElement;
  if (element.localName === 'select')
    return [...(element as HTMLSelectElement).selectedOptions].map(({ label }) => label).join(', ');
  if (field.type === 'file') return [...(field.files ?? [])].map(({ name }) => name).join(', ');
  if (!FIELDS.has(role) && role !== 'progressbar') return undefined;
  if (['input', 'textarea', 'progress'].includes(element.localName)) return `${field.value as string | number}`;
  return element.ariaValueText ?? element.ariaValueNow ?? (role === 'listbox' ? undefined : renderedLine(element));
}

const ARIA_FLAGS = ['checked', 'selected', 'pressed', 'expanded', 'disabled', 'invalid', 'required', 'busy'];

/** An element's states: `checked`, `disabled`, `level=2` and the like. */
export function statesOf(element: Element, role: string): string[] {
  if (role === 'heading') return [`level=${element.ariaLevel ?? /\d/.exec(element.localName)?.[0] ?? 2}`];
  const states = new Set<string>();
  const field = element as HTMLInputElement;
  if (element.localName === 'input' && field.checked) states.add('checked');
  if (element.localName === 'summary') states.add(element.matches('[open] > *') ? 'expanded' : 'collapsed');
  if (field.required) states.add('required');
  if (field.readOnly) states.add('readonly');
  if (element.matches(':disabled')) states.add('disabled');
  for (const attribute of element.getAttributeNames()) {
    const flag = attribute.slice('aria-'.length);
    if (!attribute.startsWith('aria-') || !ARIA_FLAGS.includes(flag)) continue;
    const value = element.getAttribute(attribute);
    if (value === 'true') states.add(flag);
    else if (value === 'mixed') states.add('mixed');
    else if (flag === 'expanded') states.add('collapsed');
  }
  return [...states];
}

export const isInteractive = (element: Element): boolean => CONTROLS.has(roleOf(element));
