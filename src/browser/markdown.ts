import { gfm } from '@joplin/turndown-plugin-gfm';
import TurndownService from 'turndown';

/** With one space after the marker, as models write them; Turndown pads it to a tab stop. */
function listItem(content: string, item: HTMLElement): string {
  const list = item.parentNode as HTMLElement;
  const number = Number(list.getAttribute('start') ?? 1) + Array.from(list.children).indexOf(item);
  const marker = list.nodeName === 'OL' ? `${number}. ` : '- ';
  const body = content.trim().replaceAll(/\n(?=.)/g, `\n${' '.repeat(marker.length)}`);
  return `${marker}${body}\n`;
}

const converter = new TurndownService({
  headingStyle: 'atx',
  codeBlockStyle: 'fenced',
  hr: '---',
  emDelimiter: '*',
})
  .use(gfm)
  .addRule('list item', { filter: 'li', replacement: listItem })
  .addRule('formula', {
    filter: (part) => part.hasAttribute('data-tex'),
    replacement(_, formula) {
      const source = formula.getAttribute('data-tex');
      return formula.nodeName === 'VAR' ? `\\(${source}\\)` : `\n\n\\[\n${source}\n\\]\n\n`;
    },
  });

// Turndown escapes more than Markdown needs, and an escaped `[1]` would read as a formula.
const escapeAll = converter.escape.bind(converter);
converter.escape = (text) =>
  escapeAll(text)
    .replaceAll(/(?<=[\p{L}\p{N}])\\_(?=[\p{L}\p{N}])/gu, '_')
    .replaceAll(/\\\[([^[\]\\]*)\\](?![(:])/g, '[$1]');

/** The last resort for an answer's Markdown: `html` is what the page agent's `answerHtml` gives. */
export function toMarkdown(html: string): string {
  return converter.turndown(html);
}
