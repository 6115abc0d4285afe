import { gfm } from '@joplin/turndown-plugin-gfm';
import TurndownService from 'turndown';

const converter = new TurndownService({
  headingStyle: 'atx',
  codeBlockStyle: 'fenced',
  bulletListMarker: '-',
  hr: '---',
  emDelimiter: '*',
})
  .use(gfm)
  .addRule('inline formula', { filter: 'var', replacement: (_, { textContent }) => `\\(${textContent}\\)` })
  .addRule('display formula', {
    filter: 'figure',
    replacement: (_, { textContent }) => `\n\n\\[\n${textContent}\n\\]\n\n`,
  });

/** The last resort for an answer's Markdown: `html` is what the page agent's `answerHtml` gives. */
export function toMarkdown(html: string): string {
  return converter.turndown(html);
}
