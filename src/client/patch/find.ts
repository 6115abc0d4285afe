import { ASIDE } from '../../base/answers/code.ts';
import { blockNumbered, blocksIn, textAt, type Block } from '../../base/answers/fences.ts';
import { doubtIn } from './alternatives.ts';
import { badPatch, hasFileHeader, hasHeader, parsePatch, wordsAfter, type FilePatch } from './parse.ts';

/** The text after each block. */
const proseIn = (answer: string, all: Block[]): string[] =>
  all.map(({ outer }, at) => answer.slice(outer[1], all[at + 1]?.outer[0]));

/** The blocks that hold a patch. */
function patchBlocksIn(answer: string, all: Block[]): Block[] {
  const blocks = all.filter((block) => /^(u?diff|patch)$/.test(block.language) || hasHeader(textAt(answer, block)));
  // A fence among a patch's lines ends its block early, and the fence that was to end it opens another.
  if (blocks.length > 0 && !all.at(-1)!.isClosed)
    throw badPatch("The answer's last block is not closed, so the patch may be cut off.");
  if (blocks.length > 0 && proseIn(answer, all).some(hasHeader))
    throw badPatch('A part of the patch is outside its blocks.', 'Ask for the whole patch in one block.');
  return blocks;
}

/** What stands between each of these blocks and the next: the prose, and a comment with which the next begins. */
function gapsBetween(answer: string, all: Block[], blocks: Block[]): string[] {
  return blocks.slice(1).map((block, at) => {
    const [from, to] = [all.indexOf(blocks[at]!), all.indexOf(block)];
    const caption = /^\s*((#|\/\/).*\s+)+/.exec(textAt(answer, block))?.[0] ?? '';
    return [...proseIn(answer, all).slice(from, to), caption].join('\n');
  });
}

interface Found {
  patches: FilePatch[];
  /** The blocks of code that are no patch, and may be part of what the answer wants done: `2 (js)`. */
  otherCode: string[];
}

/** The patch in an answer: in the blocks with these numbers, else in all that hold one, else in its bare text. */
export function patchIn(given: string, numbers: number[] = []): Found {
  const answer = given.replaceAll('\r\n', '\n');
  const all = blocksIn(answer);
  // A bare patch may have a Markdown file's fences among its lines.
  const isBare = numbers.length === 0 && hasFileHeader(answer.slice(0, all[0]?.outer[0]));
  const blocks = numbers.length > 0 ? [...new Set(numbers)].map((one) => blockNumbered(answer, one)) : undefined;
  const chosen = blocks ?? (isBare ? [] : patchBlocksIn(answer, all));
  if (chosen.some(({ isClosed }) => !isClosed))
    throw badPatch("The patch's block is not closed, so it may be cut off.");
  const parts = isBare ? [parsePatch(answer, true)] : chosen.map((block) => parsePatch(textAt(answer, block), false));
  if (parts.length === 0) throw badPatch('The answer has no patch.');
  const stray = chosen[parts.findIndex((files) => files.length === 0)];
  if (stray) {
    const number = all.findIndex(({ start }) => start === stray.start) + 1;
    throw badPatch(
      `Block ${number} names no file.`,
      'Ask for a unified diff, or name the blocks to apply with: --block N',
    );
  }
  const patches = parts.flat();
  const amongBlocks = !blocks && doubtIn(gapsBetween(answer, all, chosen), patches);
  if (amongBlocks) {
    const held = chosen.map((block) => all.indexOf(block) + 1);
    throw badPatch(
      `The answer's patches, in blocks ${held.join(', ')}, may be alternatives: ${amongBlocks}.`,
      `Read the answer, and name each block that you want. For all of them: --block ${held.join(' --block ')}`,
    );
  }
  const remarks = parts.flatMap((files) =>
    files
      .flatMap(({ hunks }) => hunks)
      .slice(0, -1)
      .map(wordsAfter),
  );
  const amongHunks = doubtIn(remarks, patches);
  if (amongHunks)
    throw badPatch(
      `The patch's parts may be alternatives: ${amongHunks}.`,
      'Ask for one patch, with no remarks in it.',
    );
  const otherCode = (blocks || isBare ? [] : all).flatMap(({ start, language }, at) =>
    (language && ASIDE.test(language)) || chosen.some((block) => block.start === start)
      ? []
      : `${at + 1} (${language || 'no language'})`,
  );
  return { patches, otherCode };
}
