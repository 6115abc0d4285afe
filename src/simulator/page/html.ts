import { micromark } from 'micromark';
import { gfm, gfmHtml } from 'micromark-extension-gfm';

export const escape = (text: string): string => text.replaceAll(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);

export const button = (label: string, attributes = ''): string =>
  `<button type="button" aria-label="${label}" ${attributes}></button>`;

export interface Markup {
  /** `code` is already escaped. */
  codeBlock(language: string, code: string): string;
  inlineCode(code: string): string;
}

/** CommonMark with GFM. As on the real site, rendering is lossy: citations vanish, and backslashes are eaten. */
export function renderMarkdown(source: string, markup: Markup): string {
  return (
    micromark(source.replaceAll(/\uE200[^\uE201]*\uE201/g, ''), {
      extensions: [gfm()],
      htmlExtensions: [gfmHtml()],
    })
      // A link to a file of the site's is a button, with no address.
      .replaceAll(/<a href="">(.*?)<\/a>/g, '<button type="button" class="behavior-btn">$1</button>')
      .replaceAll(
        /<pre><code(?: class="language-([^"]*)")?>([^]*?)\n?<\/code><\/pre>|<code>([^]*?)<\/code>/g,
        (_, language: string | undefined, block: string | undefined, inline: string) =>
          block === undefined ? markup.inlineCode(inline) : markup.codeBlock(language ?? '', block),
      )
  );
}
