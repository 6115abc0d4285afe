import { isTag, isText, type AnyNode, type Document, type Element } from 'domhandler';
import { elementsNamed, ownText } from './parse.ts';

const declaring = (...declarations: RegExp[]): RegExp =>
  new RegExp(`(?:^|;)(?:${declarations.map(({ source }) => source).join('|')})(?:!important)?(?:;|$)`);
const compact = (style: string): string => style.toLowerCase().replaceAll(/\s/g, '');

const HIDING_STYLE = declaring(
  /display:none|visibility:(?:hidden|collapse)/,
  /(?:left|top|text-indent):-(?:\d{4,}|999)[a-z%]*/,
  /clip:rect\((?:[01](?:px)?,?){4}\)/,
);
/** Styles that hide text. On a wrapper they are a trick of layout, or the start of an animation. */
const TEXT_HIDING_STYLE = declaring(/font-size:(?:0[a-z%]*|[0-2](?:\.\d+)?p[xt])/, /opacity:0(?:\.0\d*)?/);
const [NO_SIZE, CUT_OFF] = [declaring(/(?:max-)?(?:height|width):[01](?:px)?/), declaring(/overflow:hidden/)];

/** Whether a compact style makes an element's own text too small or too faint to see. */
function hidesText(style: string): boolean {
  if (TEXT_HIDING_STYLE.test(style) || (NO_SIZE.test(style) && CUT_OFF.test(style))) return true;
  const color = /(?:^|;)color:([^;]+)/.exec(style)?.[1];
  const background = /(?:^|;)background(?:-color|-image)?:([^;]+)/.exec(style)?.[1];
  return !!color && color === (background ?? 'transparent');
}

/** Whether these children are a run of text, and not what a wrapper holds. */
const hasOwnText = (children: AnyNode[]): boolean =>
  children.every(isText) || children.some((child) => isText(child) && child.data.trim().length > 20);

const HIDING_CLASS = /(?:^|\s)(?:hidden|d-none|is-hidden|MathJax_Preview)(?:\s|$)/;
const SCREEN_READER_CLASS = /(?:^|\s)(?:sr-only|visually-?hidden|screen-reader-(?:text|only))(?:\s|$)/;
/** Classes that show an element again on a wide screen. */
const SHOWING_CLASS = /\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table|contents)/;

/** A tab's panel, or the part of an accordion under its heading. One click shows it, so it is content. */
function isPanel({ attribs: { role, id }, prev }: Element): boolean {
  if (role === 'tabpanel') return true;
  const label = prev && isText(prev) ? prev.prev : prev;
  if (!id || !label || !isTag(label) || !/^(?:h[2-6]|dt)$/.test(label.name)) return false;
  return [label, ...elementsNamed(label, ['button', 'a'])].some(({ attribs }) => attribs['aria-controls'] === id);
}

export function isHidden(source: Element): boolean {
  if (isPanel(source)) return false;
  const { name, attribs, children } = source;
  const { hidden, style, class: classes, id = '' } = attribs;
  // React sends the late parts of a page hidden, with such an id, and then moves them into place.
  if (hidden !== undefined && hidden !== 'until-found' && !/^S:\w+$/.test(id)) return true;
  if (name === 'dialog') return attribs.open === undefined;
  if (name === 'template') return attribs.shadowrootmode === undefined;
  const own = compact(style ?? '');
  if (own && (HIDING_STYLE.test(own) || (hidesText(own) && hasOwnText(children)))) return true;
  return !!classes && (HIDING_CLASS.test(classes) || SCREEN_READER_CLASS.test(classes)) && !SHOWING_CLASS.test(classes);
}

/** Whether it is hidden from screen readers as an icon is, and not because a sibling says the same to them. */
export function isDecoration({ attribs, prev, next }: Element): boolean {
  const siblings = attribs['aria-hidden'] === 'true' && [prev, prev?.prev, next, next?.next];
  return (
    siblings && !siblings.some((other) => other && isTag(other) && SCREEN_READER_CLASS.test(other.attribs.class ?? ''))
  );
}

/**
 * The classes and ids, as `.name`, `tag.name` and `#name`, that the page's own style sheets hide outright and never show.
 * A rule with a condition or a longer selector is not evaluated.
 */
export function hiddenByStyle(document: Document): Set<string> {
  const [hidden, shown] = [new Set<string>(), new Set<string>()];
  for (const sheet of elementsNamed(document, ['style'])) {
    const parts = ownText(sheet)
      .replaceAll(/\/\*[^]*?(?:\*\/|$)/g, '')
      .split(/([{}])/);
    const isConditional = !/^(?:all|screen|)$/.test(sheet.attribs.media ?? '');
    let depth = isConditional || (sheet.parent as Element).name === 'noscript' ? 1 : 0;
    for (let at = 1; at < parts.length; at += 2) {
      depth += parts[at] === '{' ? 1 : -1;
      const [selectors, rule] = [parts[at - 1]!, compact(parts[at + 1]!)];
      if (parts[at] !== '{' || !(/display|visibility/.test(rule) || HIDING_STYLE.test(rule))) continue;
      if (!HIDING_STYLE.test(rule)) for (const name of selectors.match(/[.#][\w-]+/g) ?? []) shown.add(name);
      else if (depth === 1) for (const selector of selectors.split(',')) hidden.add(selector.trim());
    }
  }
  return new Set([...hidden].filter((name) => !shown.has(name.replace(/^\w+/, ''))));
}

export function isNamedIn(names: Set<string>, { name: tag, attribs }: Element): boolean {
  if (names.size === 0) return false;
  const own = [`#${attribs.id}`, ...(attribs.class?.split(/\s+/) ?? []).map((name) => `.${name}`)];
  return own.some((name) => names.has(name) || names.has(tag + name));
}
