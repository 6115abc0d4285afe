import { isTag, isText, type AnyNode, type Element } from 'domhandler';
import { isDecoration, isHidden, isNamedIn } from './hidden.ts';
import { elementsNamed, ownText } from './parse.ts';
import { element, formula, setOf, textNode, type Node } from './tree.ts';

const NEVER_READ =
  setOf(`annotation annotation-xml audio canvas datalist embed head iframe link map meta noembed noframes
  object rp script select style svg textarea title video`);
/** The size below which text for browsers without scripts, or text hidden from screen readers, is no content. */
const NOTICE_SIZE = 200;
/** From this size, what a style sheet hides is taken for content that a script reveals, as under "Read more". */
const REVEALED_SIZE = 1000;

const FORMULA_CLASS = /(?:^|\s)(?:katex|katex-display|mwe-math-element)(?:\s|$)/;

/** A formula's TeX source, from where KaTeX, MathJax, MediaWiki and MathML keep it. */
function formulaOf(source: Element): Node | undefined {
  const { name, attribs } = source;
  const fromTex = (tex: string | undefined, isDisplayed: boolean) =>
    tex?.trim() ? formula(tex.trim(), isDisplayed) : undefined;

  if (name === 'script' && attribs.type?.startsWith('math/tex'))
    return fromTex(ownText(source), attribs.type.includes('display'));
  if (name === 'math') {
    const annotation = elementsNamed(source, ['annotation']).find((one) => one.attribs.encoding?.endsWith('tex'));
    return fromTex(annotation ? ownText(annotation) : attribs.alttext, attribs.display === 'block');
  }
  if (name === 'mjx-container' || FORMULA_CLASS.test(attribs.class ?? '')) {
    const [math] = elementsNamed(source, ['math']);
    if (math) return visibleTree(math);
  }
  const tex = attribs['data-tex'] ?? attribs['data-latex'] ?? attribs['data-math'];
  // On a wrapper of paragraphs, such an attribute is a setting.
  return tex && elementsNamed(source, ['p']).length === 0 ? fromTex(tex, name === 'div') : undefined;
}

/** Some generators write a code block as a `div` with one `div` a line. */
const LISTING_CLASS = /\b(?:code|fragment|highlight)\b/;
const isCodeLine = ({ tag, attributes }: Node): boolean =>
  tag === 'div' && /^(?:code-)?line(?: |$)/.test(attributes.class ?? '');

function visibleChildren(children: AnyNode[], hiddenNames: Set<string>, nodes: Node[] = []): Node[] {
  for (const child of children) {
    if (isText(child)) nodes.push(textNode(child.data));
    else if (!isTag(child)) visibleChildren('children' in child ? child.children : [], hiddenNames, nodes);
    else if (!isHidden(child)) {
      const node = visibleTree(child, hiddenNames);
      const isNotice = child.name === 'noscript' || isDecoration(child);
      const least = isNamedIn(hiddenNames, child) ? REVEALED_SIZE : isNotice ? NOTICE_SIZE : 0;
      if (node.size >= least) nodes.push(node);
    }
  }
  return nodes;
}

/** What a reader would see of an element: no scripts, controls' insides or hidden parts, and formulas as TeX. */
export function visibleTree(source: Element, hiddenNames = new Set<string>()): Node {
  const asFormula = formulaOf(source);
  if (asFormula) return asFormula;
  if (NEVER_READ.has(source.name)) return textNode('');
  const children = visibleChildren(source.children, hiddenNames);
  const isListing =
    source.name === 'div' && LISTING_CLASS.test(source.attribs.class ?? '') && children.some(isCodeLine);
  return isListing
    ? element('pre', children.filter(isCodeLine), source.attribs)
    : element(source.name, children, source.attribs);
}
