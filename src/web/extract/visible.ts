import { isTag, isText, type AnyNode, type Element } from 'domhandler';
import { elementsNamed, ownText } from './parse.ts';
import { element, setOf, textNode, type Node } from './tree.ts';

const NEVER_READ =
  setOf(`annotation annotation-xml audio canvas datalist embed head iframe link map meta noembed noframes
  object rp script select style svg textarea title video`);
const HIDING_STYLE =
  /(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|(?:left|top|text-indent)\s*:\s*-\d{4})/i;
const HIDING_CLASS =
  /(?:^|\s)(?:hidden|d-none|is-hidden|sr-only|visually-?hidden|screen-reader-(?:text|only)|MathJax_Preview)(?:\s|$)/;
/** Classes that show an element again on a wide screen. */
const SHOWING_CLASS = /\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table|contents)/;
const NO_SIZE = /(?:^|;)\s*font-size\s*:\s*0[a-z%]*\s*(?:[;!]|$)/i;
/** The size below which text for browsers without scripts, or text hidden from screen readers, is no content. */
const NOTICE_SIZE = 200;

function isHidden({ name, attribs, children }: Element): boolean {
  const { hidden, style = '', class: classes = '', id = '' } = attribs;
  // React sends the late parts of a page hidden, with such an id, and then moves them into place.
  if (hidden !== undefined && hidden !== 'until-found' && !/^S:\w+$/.test(id)) return true;
  if (name === 'dialog') return attribs.open === undefined;
  if (name === 'template') return attribs.shadowrootmode === undefined;
  if (HIDING_STYLE.test(style) || (NO_SIZE.test(style) && children.every(isText))) return true;
  return HIDING_CLASS.test(classes) && !SHOWING_CLASS.test(classes);
}

const FORMULA_CLASS = /(?:^|\s)(?:katex|katex-display|mwe-math-element)(?:\s|$)/;

/** A formula's TeX source, from where KaTeX, MathJax, MediaWiki and MathML keep it. */
function formulaOf(source: Element): Node | undefined {
  const { name, attribs } = source;
  const formula = (tex: string | undefined, isDisplayed: boolean) =>
    tex?.trim() ? element(isDisplayed ? 'div' : 'var', [textNode(tex.trim())], { 'data-tex': tex.trim() }) : undefined;

  if (name === 'script' && attribs.type?.startsWith('math/tex'))
    return formula(ownText(source), attribs.type.includes('display'));
  if (name === 'math') {
    const annotation = elementsNamed(source, ['annotation']).find((one) => one.attribs.encoding?.endsWith('tex'));
    return formula(annotation ? ownText(annotation) : attribs.alttext, attribs.display === 'block');
  }
  if (name === 'mjx-container' || FORMULA_CLASS.test(attribs.class ?? '')) {
    const [math] = elementsNamed(source, ['math']);
    if (math) return visibleTree(math);
  }
  const tex = attribs['data-tex'] ?? attribs['data-latex'] ?? attribs['data-math'];
  return formula(tex, name === 'div');
}

function visibleChildren(children: AnyNode[], nodes: Node[] = []): Node[] {
  for (const child of children) {
    if (isText(child)) nodes.push(textNode(child.data));
    else if (!isTag(child)) visibleChildren('children' in child ? child.children : [], nodes);
    else if (!isHidden(child)) {
      const node = visibleTree(child);
      const isNotice = child.name === 'noscript' || child.attribs['aria-hidden'] === 'true';
      if (!isNotice || node.size >= NOTICE_SIZE) nodes.push(node);
    }
  }
  return nodes;
}

/** What a reader would see of an element: no scripts, controls' insides or hidden parts, and formulas as TeX. */
export function visibleTree(source: Element): Node {
  const formula = formulaOf(source);
  if (formula) return formula;
  if (NEVER_READ.has(source.name)) return textNode('');
  return element(source.name, visibleChildren(source.children), source.attribs);
}
