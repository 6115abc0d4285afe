import type { Citation, Reading } from '../wire/types.ts';

/** A block of an answer's text. Each citation's `at` counts from the block's own start. */
export interface TextBlock {
  text: string;
  citations: Citation[];
  /** It carries on from the block before, with no paragraph between them. */
  isContinuation?: boolean;
}

/** The blocks as one text, with a blank line between them. */
export function joinBlocks(blocks: TextBlock[]): Pick<Reading, 'text' | 'citations'> {
  let [text, lastBlock] = ['', ''];
  const citations: Citation[] = [];
  for (const block of blocks.filter((one) => one.text)) {
    const lineBreaks = /\n*$/.exec(lastBlock.slice(-2))![0] + /^\n{0,2}/.exec(block.text)![0];
    if (text && !block.isContinuation) text += '\n\n'.slice(lineBreaks.length);
    for (const { at, ...source } of block.citations)
      citations.push({ ...source, at: at === null ? null : text.length + Math.min(at, block.text.length) });
    text += block.text;
    lastBlock = block.text;
  }
  return { text, citations };
}
