import { textsIn, type Replica } from './replica.ts';
import { trace } from './placeholders.ts';

const TEX = 'annotation[encoding="application/x-tex"]';
const FORMULA = '[data-math-source], [data-math], .katex-display, .katex, mjx-container, math';
const DISPLAYED = '.katex-display, .math-block, math[display="block"], mjx-container[display="true"]';

/**
 * A page may keep the source as a string literal has it, with each backslash twice. In TeX two backslashes end a line,
 * so they are halved only if none stands alone, one leads a command, and the drawing has no such line break.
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

/** As TeX or, without that, as MathML. A drawing alone has its signs out of order, so it is marked as one. */
function standardFormula(replica: Replica, formula: Element): void {
  const math = formula.matches('math') ? formula : formula.querySelector('math');
  const source = sourceOf(formula, math);
  if (!source && !math) {
    if (formula.querySelector('.vlist, svg, mjx-math'))
      formula.replaceWith(trace(replica, 'Formula', textsIn(formula).join(' ')));
    return;
  }
  // MathML is for screen readers, and its drawn twin follows it.
  const twin = formula === math ? formula.parentElement!.nextElementSibling : null;
  const hasTwin = twin?.ariaHidden === 'true' || !!twin?.matches('img');
  if (hasTwin && formula.parentElement!.textContent.trim() === formula.textContent.trim()) {
    twin!.remove();
    formula.parentElement!.replaceWith(formula);
  }
  const isBlock = formula.matches(`${DISPLAYED}, :has(${DISPLAYED})`);
  const standard = source ? replica.element(isBlock ? 'figure' : 'var', source) : math!;
  // Text would lose its line breaks.
  if (source) standard.setAttribute('data-tex', isBlock ? source : source.replaceAll(/\s*\n\s*/g, ' '));
  if (replica.unseen.has(formula)) replica.unseen.add(standard);
  if (standard !== formula) formula.replaceWith(standard);
}

export const standardFormulas = (replica: Replica): void =>
  replica.each(FORMULA, (formula) => standardFormula(replica, formula));
