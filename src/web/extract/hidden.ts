import { isTag, isText, type Document, type Element } from 'domhandler';
import { elementsNamed, ownText } from './parse.ts';

const HIDING_STYLE =
  /(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|(?:left|top|text-indent)\s*:\s*-\d{4})/i;
/** Styles that hide text. On a wrapper they are a trick of layout, or the start of an animation. */
const TEXT_HIDING_STYLE =
  /(?:^|;)\s*(?:font-size|opacity)\s*:\s*0[a-z%]*\s*(?:!important\s*)?;?\s*$|(?:^|;)\s*font-size\s*:\s*0[a-z%]*\s*;/i;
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
  if (style && (HIDING_STYLE.test(style) || (TEXT_HIDING_STYLE.test(style) && children.every(isText)))) return true;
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
 * The classes and ids, as `.name` and `#name`, that the page's own style sheets hide outright and never show.
 * A rule with a condition or a longer selector is not evaluated.
 */
export function hiddenByStyle(document: Document): Set<string> {
  const [hidden, shown] = [new Set<string>(), new Set<string>()];
  for (const sheet of elementsNamed(document, ['style'])) {
    const parts = ownText(sheet).split(/([{}])/);
    let depth = sheet.attribs.media || (sheet.parent as Element).name === 'noscript' ? 1 : 0;
    for (let at = 1; at < parts.length; at += 2) {
      depth += parts[at] === '{' ? 1 : -1;
      const [selectors, rule] = [parts[at - 1]!, parts[at + 1]!];
      if (parts[at] !== '{' || !/display|visibility/.test(rule)) continue;
      if (!HIDING_STYLE.test(rule)) for (const name of selectors.match(/[.#][\w-]+/g) ?? []) shown.add(name);
      else if (depth === 1) for (const selector of selectors.split(',')) hidden.add(selector.trim());
    }
  }
  return new Set([...hidden].filter((name) => !shown.has(name)));
}

export const isNamedIn = (names: Set<string>, { attribs }: Element): boolean =>
  names.size > 0 && (names.has(`#${attribs.id}`) || !!attribs.class?.split(' ').some((name) => names.has(`.${name}`)));
