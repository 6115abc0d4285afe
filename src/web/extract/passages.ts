import MiniSearch from 'minisearch';

const MAX_PASSAGES = 20;
/** A list or table longer than this is ranked line by line, so that one match does not bring all of it. */
const MAX_BLOCK_LENGTH = 1500;

/** Scripts that have no spaces between words, or join particles to them. Their text is indexed as pairs of characters. */
const UNSPACED = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const RUNS = new RegExp(`([${UNSPACED}]+)|[^${UNSPACED}]+`, 'gu');

function termsOf(text: string, isQuery: boolean): string[] {
  const plain = text
    .normalize('NFKD')
    .replaceAll(/[\u0300-\u036F]/g, '')
    .normalize('NFC')
    .toLowerCase();
  return (plain.match(/[\p{L}\p{N}\p{M}]+/gu) ?? []).flatMap((word) =>
    [...word.matchAll(RUNS)].flatMap(([run, unspaced]) => {
      if (!unspaced) return run.length > 3 ? run.replace(/(?<!s)s$/, '') : run;
      const characters = Array.from(run);
      const pairs = characters.slice(1).map((character, at) => characters[at] + character);
      return isQuery && pairs.length > 0 ? pairs : [...pairs, ...characters];
    }),
  );
}

interface Passage {
  text: string;
  /** The heading that it stands under, and the header of its table. */
  heading: string;
  header: string;
  /** The block that it is a part of. */
  block: number;
}

/** The parts between blank lines. A fenced code block is one part. */
function blocksOf(content: string): string[] {
  const blocks: string[][] = [[]];
  let fence: string | undefined;
  for (const line of content.split(/\r?\n/)) {
    const mark = /^\s*(`{3,}(?!.*`)|~{3,})/.exec(line)?.[1];
    if (mark && (!fence || mark.startsWith(fence))) fence = fence ? undefined : mark;
    if (fence || line.trim()) blocks.at(-1)!.push(line);
    else blocks.push([]);
  }
  return blocks.filter((lines) => lines.length > 0).map((lines) => lines.join('\n'));
}

function passagesOf(content: string): Passage[] {
  let heading = '';
  return blocksOf(content).flatMap((whole, block) => {
    const line = /^#{1,6} .*\n?/.exec(whole)?.[0] ?? '';
    heading = line.trim() || heading;
    const text = whole.slice(line.length);
    if (text.length <= MAX_BLOCK_LENGTH || /```|~~~/.test(text))
      return text ? { text, heading, header: '', block } : [];
    const header = /^\|.*\n\|[ :|-]+\n/.exec(text)?.[0] ?? '';
    const lines = text.slice(header.length).split(/\n(?! )/);
    return lines.map((one) => ({ text: one, heading, header, block }));
  });
}

/** The 20 passages that match a query best by BM25, in page order and under their headings. Empty if none matches. */
export function bestPassages(content: string, query: string): string {
  const passages = passagesOf(content);
  const index = new MiniSearch({ fields: ['text', 'heading'], tokenize: (text) => termsOf(text, false) });
  index.addAll(
    passages.map(({ text, heading }, id) => ({ id, heading, text: text.replaceAll(/\]\([^\s()]*\)/g, ']') })),
  );
  const found = index.search(query, { tokenize: (text) => termsOf(text, true), boost: { heading: 0.5 } });
  const best = found.slice(0, MAX_PASSAGES).map(({ id }) => id as number);
  return best
    .toSorted((one, other) => one - other)
    .map((id) => passages[id]!)
    .map(({ text, heading, header, block }, at, chosen) => {
      const previous = chosen[at - 1];
      if (previous?.block === block) return `\n${text}`;
      return `\n\n${heading && heading !== previous?.heading ? `${heading}\n\n` : ''}${header}${text}`;
    })
    .join('')
    .slice(2);
}
