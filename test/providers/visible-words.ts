import { micromark } from 'micromark';
import { gfm, gfmHtml } from 'micromark-extension-gfm';
import type { Locator } from 'playwright-core';

/** Controls, and what the Markdown has in another form than its letters: formulas and fields. */
const NO_WORDS = 'button, [role="status"], .sr-only, .cdk-visually-hidden, .katex, math, select, textarea';

/** The words that the browser lays out in `answer`, outside `ignored`. It shares no code with the product. */
export function visibleWords(answer: Locator, ignored = ':not(*)'): Promise<string[]> {
  return answer.evaluate((root, skipped) => {
    const words: string[] = [];
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      const range = new Range();
      range.selectNode(node);
      let isShown = range.getClientRects().length > 0 && !node.parentElement!.closest(skipped);
      isShown &&= getComputedStyle(node.parentElement!).visibility === 'visible';
      for (let box = node.parentElement; box && isShown; box = box.parentElement) {
        const { position, width, clip } = getComputedStyle(box);
        isShown = position !== 'absolute' || (width !== '1px' && clip === 'auto');
      }
      if (isShown) words.push(...(node.nodeValue!.match(/[\p{L}\p{N}]+/gu) ?? []));
    }
    return words;
  }, `${NO_WORDS}, ${ignored}`);
}

/** Those of `words` that the Markdown, once rendered, does not have in the same order. */
export function missingFrom(markdown: string, words: string[]): string[] {
  const text = micromark(markdown, { extensions: [gfm()], htmlExtensions: [gfmHtml()] })
    .replaceAll(/ (href|src)="[^"]*"/g, '')
    .toLowerCase();
  let from = 0;
  return words.filter((word) => {
    const at = text.indexOf(word.toLowerCase(), from);
    if (at >= 0) from = at + word.length;
    return at < 0;
  });
}
