import { CITATION } from '../citations.ts';
import { escape, renderMarkdown, type Markup } from '../page/html.ts';

export { button, escape } from '../page/html.ts';

export interface AnswerMarkup extends Markup {
  /** `tex` is already escaped. */
  formula(tex: string, isBlock: boolean): string;
  /** Draws a citation, which a script writes as a link to a host in `.example`. */
  citation(url: string, name: string): string;
}

/** Generated images, which the page loads by their address. */
export const images = (addresses: string[]): string =>
  addresses.map((address) => `<img alt="Generated image" data-sim="image:${address}">`).join('');

export const katex = (tex: string, isBlock: boolean): string => {
  const formula = `<span class="katex"><span class="katex-mathml"><math${isBlock ? ' display="block"' : ''}><semantics><mi>x</mi><annotation encoding="application/x-tex">${tex}</annotation></semantics></math></span><span class="katex-html" aria-hidden="true">x</span></span>`;
  return isBlock ? `<span class="katex-display">${formula}</span>` : formula;
};

/** An answer's Markdown as a site draws it. */
export function renderAnswer(source: string, markup: AnswerMarkup): string {
  const drawn: string[] = [];
  const aside = (html: string): string => `\uE000${drawn.push(html) - 1}\uE001`;
  const text = source
    .replaceAll(/\\\[\n([^]*?)\n\\\]|\\\((.*?)\\\)/g, (_, block: string | undefined, inline: string) =>
      aside(markup.formula(escape(block ?? inline), block !== undefined)),
    )
    .replaceAll(CITATION, (_, name: string, url: string) => ` ${aside(markup.citation(escape(url), escape(name)))}`);
  return renderMarkdown(text, markup).replaceAll(/\uE000(\d+)\uE001/g, (_, index: string) => drawn[Number(index)]!);
}
