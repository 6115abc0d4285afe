import { markdownConverter } from '../base/markdown.ts';

const converter = markdownConverter();

/** The table plugin writes a run of bars in a cell as one, unless something stands between them. */
const BETWEEN_BARS = '\uFDD0';

/** Converts the chat script's `answerHtml` to Markdown. It is the last resort for an answer's text. */
export function toMarkdown(html: string): string {
  return converter.turndown(html.replaceAll(/\|(?=\|)/g, `|${BETWEEN_BARS}`)).replaceAll(BETWEEN_BARS, '');
}
