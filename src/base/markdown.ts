import { gfm } from '@joplin/turndown-plugin-gfm';
import TurndownService from 'turndown';

/** Writes a list item with one space after the marker, as models do. Turndown would pad it to a tab stop. */
function listItem(content: string, item: HTMLElement): string {
  const list = item.parentNode as HTMLElement;
  const number = () => Number(list.getAttribute('start') ?? 1) + Array.from(list.children).indexOf(item);
  const marker = item.getAttribute('data-marker') ?? (list.nodeName === 'OL' ? `${number()}. ` : '- ');
  const body = content.trim().replaceAll(/\n(?=.)/g, `\n${' '.repeat(marker.length)}`);
  return `${marker}${body}\n`;
}

const BLOCK = 'div, p, h1, h2, h3, h4, h5, h6, ul, ol';

/** Writes a link that holds blocks, such as a card, on one line, since a Markdown link cannot hold blocks. */
function blockLink(content: string, link: HTMLElement): string {
  const text = content.replaceAll(/^#+ /gm, '').replaceAll(/\s+/g, ' ').trim();
  return `\n\n[${text}](${link.getAttribute('href')!.replaceAll(/[()]/g, '\\$&').replaceAll(' ', '%20')})\n\n`;
}

// Turndown escapes more than Markdown needs, and an escaped `[1]` would read as a formula.
const escapeNeeded = (text: string): string =>
  TurndownService.prototype
    .escape(text)
    .replaceAll(/\\(\\)(?=[\p{L}\p{N}])|\\./gu, (escape, backslash?: string) => backslash ?? escape)
    .replaceAll(/(?<=[\p{L}\p{N}])\\_(?=[\p{L}\p{N}])/gu, '_')
    .replaceAll(/\\\[([^[\]\\]*)\\](?![(:])/g, '[$1]');

/** TeX that the page did not draw is still the model's source. */
const RAW_TEX = /(\$\$[^$]+\$\$|\$(?=\S)[^$\\]*\\[a-zA-Z][^$]*\$|\\\(.{1,2000}?\\\)|\\\[.{1,2000}?\\\])/;

/** Turndown, set up to write Markdown as models do. A `data-tex` element is a formula: inline if it is a `var`. */
export function markdownConverter(): TurndownService {
  const converter = new TurndownService({
    headingStyle: 'atx',
    codeBlockStyle: 'fenced',
    hr: '---',
    emDelimiter: '*',
  })
    .use(gfm)
    .addRule('list item', { filter: 'li', replacement: listItem })
    .addRule('soft break', {
      filter: (part) => part.hasAttribute('data-soft'),
      replacement: (_, part) => part.getAttribute('data-soft')!,
    })
    // Markdown has no form of its own for these, and without one 10<sup>3</sup> would read as 103.
    .addRule('raised or lowered', {
      filter: ['sup', 'sub'],
      replacement: (content, { localName }) => `<${localName}>${content}</${localName}>`,
    })
    .addRule('MathML', { filter: (part) => part.localName === 'math', replacement: (_, math) => math.outerHTML })
    .addRule('link', {
      filter: (part) => part.nodeName === 'A' && part.hasAttribute('href') && !!part.querySelector(BLOCK),
      replacement: blockLink,
    })
    .addRule('formula', {
      filter: (part) => part.hasAttribute('data-tex'),
      replacement(_, formula) {
        const source = formula.getAttribute('data-tex');
        return formula.nodeName === 'VAR' ? `\\(${source}\\)` : `\n\n\\[\n${source}\n\\]\n\n`;
      },
    });

  converter.escape = (text) =>
    text
      .split(RAW_TEX)
      .map((part, index) => (index % 2 === 1 ? part : escapeNeeded(part)))
      .join('');

  return converter;
}
