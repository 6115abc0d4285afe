import type { CssNode, PseudoClassSelector, Selector } from 'css-tree';
import parse from 'css-tree/selector-parser';
import walk from 'css-tree/walker';
import { messageOf } from '../base/errors.ts';

/** The pseudo-classes that a browser accepts. Test tools have more, such as `:has-text()`. */
const PSEUDO_CLASSES =
  /^(is|not|has|where|(first|last|only)-(child|of-type)|nth(-last)?-(child|of-type)|empty|root|enabled|disabled|checked|read-(only|write)|placeholder-shown|any-link|link|lang|dir|open|modal|popover-open|focus(-within)?|defined|required|optional)$/;

const WITH_ARGUMENT = /^(is|not|has|where|nth-.*|lang|dir)$/;

function pseudoClassFlaw({ name: given, children }: PseudoClassSelector, isInHas: boolean): string | undefined {
  const name = given.toLowerCase();
  if (!PSEUDO_CLASSES.test(name)) return `a browser has no :${given}`;
  if (name === 'has' && isInHas) return ':has() cannot be used within :has()';
  if (!WITH_ARGUMENT.test(name)) return children ? `:${given} takes no brackets` : undefined;
  return children?.first ? undefined : `:${given} needs something in brackets`;
}

function orderFlaw({ children }: Selector, isRelative: boolean): string | undefined {
  const types = children.toArray().map(({ type }) => type);
  const after = (index: number): string => types[index - 1] ?? (isRelative ? '' : 'Combinator');
  if (types.at(-1) === 'Combinator' || types.some((type, index) => type === 'Combinator' && after(index) === type))
    return 'a combinator has nothing on one side';
  const isLate = types.some((type, index) => type === 'TypeSelector' && index > 0 && after(index) !== 'Combinator');
  return isLate ? "a tag's name must come first" : undefined;
}

function flawOf(node: CssNode, isRelative: boolean, isInHas: boolean): string | undefined {
  if (node.type === 'PseudoElementSelector') return `::${node.name} is not an element`;
  if (node.type === 'PseudoClassSelector') return pseudoClassFlaw(node, isInHas);
  if (node.type === 'Selector') return orderFlaw(node, isRelative);
  if (node.type === 'IdSelector' && /^-?\d/.test(node.name)) return `write [id="${node.name}"]`;
  if (node.type === 'Percentage') return `${node.value}% is not an element`;
  if (node.type === 'Combinator' && node.name === '/deep/') return 'a browser has no /deep/';
  if (node.type === 'AttributeSelector' && /[^i]/i.test(node.flags ?? '')) return 'a value with a space needs quotes';
  const isNamed = node.type === 'TypeSelector' || node.type === 'Identifier';
  return isNamed && /^[\w-]+\|/.test(node.name) ? 'the only namespace is *|' : undefined;
}

/** Why a browser would refuse this CSS selector, if it would. */
export function selectorFlaw(selector: string): string | undefined {
  const flaws: (string | undefined)[] = [];
  try {
    // Selectors are put inside others, where a bracket that the end would have closed stays open.
    const whole = parse(`:is(${selector}) a`, { context: 'selectorList' });
    const around: CssNode[] = [];
    walk(whole, {
      enter(node: CssNode) {
        const within = around.flatMap((outer) =>
          outer.type === 'PseudoClassSelector' ? outer.name.toLowerCase() : [],
        );
        flaws.push(flawOf(node, within.at(-1) === 'has', within.includes('has')));
        around.push(node);
      },
      leave: () => void around.pop(),
    });
    parse(selector, { context: 'selectorList' });
  } catch (error) {
    return messageOf(error).replace(/^\w/, (first) => first.toLowerCase());
  }
  return flaws.find(Boolean);
}
