import { placeholder } from './placeholders.ts';
import { textsIn, type Replica } from './replica.ts';

const TEX = 'annotation[encoding="application/x-tex"]';
const FORMULA = '[data-math-source], [data-math], .katex-display, .katex, mjx-container, math';
const DISPLAYED = '.katex-display, .math-block, math[display="block"], mjx-container[display="true"]';

/**
 * Undoes the doubled backslashes of TeX that a page keeps as a string literal. In TeX two backslashes end a line, so
 * they are halved only if none is single, one pair starts a command, and the rendering has no line break.
 */
function unescaped(source: string, formula: Element): string {
  const isDoubled = !source.replaceAll('\\\\', '').includes('\\') && /\\\\([a-z]{2}|[{},;%])/i.test(source);
  return isDoubled && !formula.querySelector('.newline, [linebreak]') ? source.replaceAll('\\\\', '\\') : source;
}

function sourceOf(formula: Element, math: Element | null): string | undefined {
  const given = formula.getAttribute('data-math-source') || formula.getAttribute('data-math');
  const source = given || formula.querySelector(TEX)?.textContent || math?.getAttribute('alttext');
  return source ? unescaped(source.trim(), formula) : undefined;
}

/** Replaces a formula by TeX, else MathML, else a placeholder, since a bare rendering has its symbols out of order. */
function normalizeFormula(replica: Replica, formula: Element): void {
  const math = formula.matches('math') ? formula : formula.querySelector('math');
  const source = sourceOf(formula, math);
  if (!source && !math) {
    if (formula.querySelector('.vlist, svg, mjx-math'))
      formula.replaceWith(placeholder(replica, 'Formula', textsIn(formula).join(' ')));
    return;
  }
  // The MathML is for screen readers, and is followed by a rendered duplicate.
  const duplicate = formula === math ? formula.parentElement!.nextElementSibling : null;
  const hasDuplicate = duplicate?.ariaHidden === 'true' || !!duplicate?.matches('img');
  if (hasDuplicate && formula.parentElement!.textContent.trim() === formula.textContent.trim()) {
    duplicate!.remove();
    formula.parentElement!.replaceWith(formula);
  }
  const isBlock = formula.matches(`${DISPLAYED}, :has(${DISPLAYED})`);
  const standard = source ? replica.element(isBlock ? 'figure' : 'var', source) : math!;
  // The source goes in an attribute, because a text node would lose its line breaks.
  if (source) standard.setAttribute('data-tex', isBlock ? source : source.replaceAll(/\s*\n\s*/g, ' '));
  if (replica.hidden.has(formula)) replica.hidden.add(standard);
  if (standard !== formula) formula.replaceWith(standard);
}

export const normalizeFormulas = (replica: Replica): void =>
  replica.each(FORMULA, (formula) => normalizeFormula(replica, formula));
