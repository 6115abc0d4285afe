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
  .addRule('inline formula', { filter: 'var', replacement: (_, { textContent }) => `\\(${textContent}\\)` })
  .addRule('display formula', {
    filter: 'figure',
    replacement: (_, { textContent }) => `\n\n\\[\n${textContent}\n\\]\n\n`,
  });

/** The last resort for an answer's Markdown: `html` is what the page agent's `answerHtml` gives. */
export function toMarkdown(html: string): string {
  return converter.turndown(html);
}
