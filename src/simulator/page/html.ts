import { micromark } from 'micromark';
import { gfm, gfmHtml } from 'micromark-extension-gfm';
import type { Conditions } from '../conditions.ts';
import { highlighter } from './highlighter.ts';

export const escape = (text: string): string => text.replaceAll(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);

const japanese: [RegExp, string][] = [
  [/^(Send|Submit|Run)\b.*/, '送信'],
  [/^Stop\b.*/, '停止'],
  [/^Copy\b.*/, 'コピーする'],
  [/^(Model|Open mode picker)\b.*/, 'モデルを選択'],
  [/^(Ask|Write|Enter)\b.*/, '質問してみましょう'],
  [/^(Add files|Upload)\b.*/, 'ファイルなどを追加'],
  [/^Remove\b.*/, '削除'],
];

/** A label in the page's language. */
export const translated = (label: string): string =>
  (document.documentElement.lang === 'ja' && japanese.find(([english]) => english.test(label))?.[1]) || label;

export const ICON =
  '<svg width="16" height="16" viewBox="0 0 16 16" aria-hidden="true"><path d="M2 8h12"></path></svg>';

export const button = (label: string, attributes = ''): string =>
  `<button type="button" aria-label="${label}" ${attributes}>${ICON}</button>`;

/** Decoys that lie around a real composer: an icon, a formula, a disabled control and hidden notices. */
export const DECOYS = `<span>${ICON}<math><mi>π</mi></math></span>${button('Scroll to bottom', 'disabled')}
  <div role="status"></div><div hidden><div role="alert">Usage limit reached</div>${button('Stop response')}<a href="/login">Log in</a></div>`;

export interface Markup {
  /** `code` is already escaped. */
  codeBlock(language: string, code: string): string;
  inlineCode(code: string): string;
}

/** Renders CommonMark with GFM. As on the real site, this loses things: citations vanish, and backslashes are eaten. */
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
          block === undefined ? markup.inlineCode(inline) : highlighter.draw(markup.codeBlock(language ?? '', block)),
      )
  );
}

/** A turn's markup under the `turnMarkup` condition. A sealed turn is a canvas. */
export function withTurnMarkup(turn: string, markup: Conditions['turnMarkup']): string {
  if (markup === 'sealed') return '<canvas></canvas>';
  if (markup === 'known') return turn;
  return turn
    .replaceAll(/(?<=<\/?)(section|response-container)\b/g, 'article')
    .replaceAll(/ (data-turn="assistant"|data-message-author-role="user"|data-perf-row="\w+"|role="article")/g, '');
}
