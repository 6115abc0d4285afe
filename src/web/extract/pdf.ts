import type { StructuredTextItem } from 'unpdf';
import { SurfError } from '../../base/errors.ts';
import { noMetadata, type Content, type ExtractOptions } from './content.ts';
import { describe } from './describe.ts';
import { simplify } from './simplify.ts';
import { readPdf } from './pdf-reader.ts';
import { element, textNode, type Node } from './tree.ts';

interface Line {
  text: string;
  y: number;
  fontSize: number;
}

function linesOf(items: StructuredTextItem[]): Line[] {
  const lines: StructuredTextItem[][] = [[]];
  for (const item of items) {
    lines.at(-1)!.push(item);
    if (item.hasEOL) lines.push([]);
  }
  return lines.flatMap((parts) => {
    const text = parts.map(({ str }) => str).join('');
    if (!text.trim()) return [];
    const { y, fontSize } = parts.reduce((longest, part) => (part.str.length > longest.str.length ? part : longest));
    return { text, y, fontSize: Math.round(fontSize) };
  });
}

/** The font size that most of the text has. */
function bodySize(lines: Line[]): number {
  const lengths = new Map<number, number>();
  for (const { text, fontSize } of lines) lengths.set(fontSize, (lengths.get(fontSize) ?? 0) + text.length);
  return [...lengths].reduce((most, entry) => (entry[1] > most[1] ? entry : most))[0];
}

/** A PDF has only placed text. A gap or another size starts a paragraph, and a short one in large type is a heading. */
function blocksOf(lines: Line[], usualSize: number): Node[] {
  const paragraphs: Line[][] = [];
  for (const [at, line] of lines.entries()) {
    const above = lines[at - 1];
    const isNext = above?.fontSize === line.fontSize && Math.abs(above.y - line.y) < 1.6 * line.fontSize;
    if (isNext) paragraphs.at(-1)!.push(line);
    else paragraphs.push([line]);
  }
  return paragraphs.map((paragraph) => {
    const scale = paragraph[0]!.fontSize / usualSize;
    const tag = scale < 1.15 || paragraph.length > 2 ? 'p' : scale < 1.6 ? 'h2' : 'h1';
    const gap = tag === 'p' ? element('br') : textNode(' ');
    return element(tag, paragraph.flatMap(({ text }) => [gap, textNode(text)]).slice(1));
  });
}

export async function extractPdf(body: Uint8Array, { url, format }: ExtractOptions): Promise<Content> {
  const { title, items } = await readPdf(body);
  const pages = items.map(linesOf);
  const blank = pages.filter((lines) => lines.length === 0).length;
  if (blank === pages.length)
    throw new SurfError('content_unreadable', 'The PDF has no text. It is probably a scan.', {
      hint: 'Download it, and run it through an OCR program.',
    });
  const usualSize = bodySize(pages.flat());
  const blocks = pages.flatMap((lines) => blocksOf(lines, usualSize));
  const described = describe(simplify(element('body', blocks), url), format);
  return {
    kind: 'pdf',
    title: (typeof title === 'string' && title.trim()) || (described.headings[0]?.text ?? ''),
    ...described,
    metadata: noMetadata(),
    links: [],
    warnings: blank > 0 ? [`${blank} of the PDF's ${pages.length} pages have no text, and may be scans.`] : [],
  };
}
