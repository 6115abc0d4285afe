import { linesOf } from './dom.ts';
import type { Layout } from './types.ts';

const TEX = 'annotation[encoding="application/x-tex"]';

const element = (tag: string, textContent: string): HTMLElement =>
  Object.assign(document.createElement(tag), { textContent });

/** A site adds its own name to the links that it shows. */
function withoutReferral(href: string): string {
  return href.replace(/[?&]utm_source=([^&#]*)(?=#|$)/, (mark, source) => (source === location.hostname ? '' : mark));
}

/** An answer as plain HTML, with its code, formulas and links in their standard forms and no buttons. */
export function plainHtml(answer: HTMLElement, layout: Layout): string {
  const copy = answer.cloneNode(true) as HTMLElement;
  const each = (selector: string, change: (found: HTMLElement) => void): void => {
    for (const found of copy.querySelectorAll<HTMLElement>(selector)) if (copy.contains(found)) change(found);
  };

  each(layout.codeBlock, (block) => {
    const source = block.querySelector(layout.codeText) ?? block;
    const header = block.querySelector(layout.codeHeader);
    for (const button of header?.querySelectorAll('button') ?? []) button.remove();
    const named = /language-(\S+)/.exec(source.className)?.[1] ?? header?.textContent.trim().toLowerCase() ?? '';
    const code = element('code', linesOf(source, '.cm-line'));
    if (/^\S+$/.test(named)) code.className = `language-${named}`;
    const pre = element('pre', '');
    pre.append(code);
    block.replaceWith(pre);
  });
  each('[data-math-source], .katex-display, .katex', (formula) => {
    const source = formula.dataset.mathSource ?? formula.querySelector(TEX)?.textContent;
    const isBlock = formula.matches('.katex-display, :has(.katex-display)');
    if (source) formula.replaceWith(element(isBlock ? 'figure' : 'var', source));
  });
  each(layout.inlineCode, (code) => code.replaceWith(element('code', code.textContent)));
  each('a[href]', (link) => link.setAttribute('href', withoutReferral(link.getAttribute('href')!)));
  // A site may wrap every item in a paragraph, which would spread every list out.
  each('li > p:only-of-type:first-child', (paragraph) => paragraph.replaceWith(...paragraph.childNodes));
  each(layout.furniture, (part) => part.remove());
  return copy.innerHTML;
}

/** What the page says, without the parts that are the account's own. Fields' values are never part of it. */
export function pageText(privateSelector: string): string {
  const hidden = [...document.querySelectorAll<HTMLElement>(privateSelector)].map((part) => part.innerText.trim());
  return hidden.filter(Boolean).reduce((text, part) => text.replace(part, '[hidden]'), document.body?.innerText ?? '');
}
