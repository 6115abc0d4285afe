import { blocksIn, listOfBlocks, textAt, type Block } from './fences.ts';
import type { Finding } from './value.ts';

/** The languages of the blocks that go with code: how to install or run it, and what it prints. */
export const ASIDE = /^(|sh|bash|zsh|shell|console|terminal|powershell|cmd|bat|text|txt|plaintext|plain|output)$/;
/** A document may hold fences of its own, so what looks like an aside may be the rest of it. */
const DOCUMENT = /^(markdown|md|mdx)$/;

/** The block that is the answer's code: the only one, or else the only one that is no aside, if it is the longest. */
function mainBlock(answer: string, blocks: Block[]): Block | undefined {
  if (new Set(blocks.map((block) => textAt(answer, block))).size === 1) return blocks[0];
  const [main, rival] = blocks.filter(({ language }) => !ASIDE.test(language));
  if (!main || rival || DOCUMENT.test(main.language)) return undefined;
  return blocks.every(({ start, end }) => end - start <= main.end - main.start) ? main : undefined;
}

/** Finds an answer's code. It does not choose among blocks that could each be meant. */
export function findCode(answer: string): Finding {
  const blocks = blocksIn(answer);
  if (blocks.length === 0) return { flaw: 'It has no code block.' };
  if (!blocks.at(-1)!.isClosed) return { flaw: 'Its last code block is not closed, so it may be cut off.' };
  const main = mainBlock(answer, blocks);
  if (!main) return { flaw: `It has several code blocks: ${listOfBlocks(blocks)}.` };
  const { start, end, indent } = main;
  const taken = `The code is block ${blocks.indexOf(main) + 1} of the answer's: ${listOfBlocks(blocks)}.`;
  return { excerpt: { kind: 'code', start, end, indent }, warnings: blocks.length > 1 ? [taken] : [] };
}
