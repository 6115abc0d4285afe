import type { CssNode } from 'css-tree';
import parse from 'css-tree/selector-parser';
import walk from 'css-tree/walker';
import { messageOf } from '../contract/errors.ts';

/** Those of a browser that say something of an element. Test tools have more, such as `:has-text()`. */
const PSEUDO_CLASSES =
  /^(is|not|has|where|(first|last|only)-(child|of-type)|nth(-last)?-(child|of-type)|empty|root|enabled|disabled|checked|read-(only|write)|placeholder-shown|any-link|link|lang|dir|open|modal|popover-open|focus(-within)?|defined|required|optional)$/;

function flawOf(node: CssNode, isRelative: boolean): string | undefined {
  if (node.type === 'PseudoElementSelector') return `::${node.name} is not an element`;
  if (node.type === 'PseudoClassSelector' && !PSEUDO_CLASSES.test(node.name.toLowerCase()))
    return `a browser has no :${node.name}`;
  if (node.type === 'IdSelector' && /^\d/.test(node.name)) return `write [id="${node.name}"]`;
  if (node.type !== 'Selector') return undefined;
  const isLoose =
    node.children.last?.type === 'Combinator' || (!isRelative && node.children.first?.type === 'Combinator');
  return isLoose ? 'a combinator has nothing on one side' : undefined;
}

/** Why a browser would refuse this CSS selector, if it would. */
export function selectorFlaw(selector: string): string | undefined {
  const flaws: (string | undefined)[] = [];
  try {
    // Selectors are put inside others, where a bracket that the end would have closed stays open.
    const whole = parse(`:is(${selector}) a`, { context: 'selectorList' });
    walk(whole, function (node) {
      flaws.push(flawOf(node, this.function?.name === 'has'));
    });
    parse(selector, { context: 'selectorList' });
  } catch (error) {
    return messageOf(error).replace(/^\w/, (first) => first.toLowerCase());
  }
  return flaws.find(Boolean);
}
