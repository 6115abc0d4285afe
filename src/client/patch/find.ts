import { ASIDE } from '../../base/answers/code.ts';
import { blockNumbered, blocksIn, textAt, type Block } from '../../base/answers/fences.ts';
import { badPatch, hasFileHeader, hasHeader, parsePatch, type FilePatch } from './parse.ts';

/** Words between two patches that say that they do not belong together. */
const OFFERS_CHOICE =
  /\b(alternative(ly)?|optional(ly)?|(option|approach|variant|solution|version) (\d|[a-c])|if you('d| would)? (prefer|rather)|another (way|option|approach)|instead(?! of)|revert|undo)\b|(^|\. )\W*or\b/im;

const choiceIn = (texts: (string | undefined)[]): string | undefined =>
  OFFERS_CHOICE.exec(texts.join('\n'))?.[0].replace(/^\W+/, '');

/** The blocks that are the answer's whole patch. It does not choose among alternatives. */
function patchBlocksIn(answer: string, all: Block[]): Block[] {
  const blocks = all.filter((block) => /^(u?diff|patch)$/.test(block.language) || hasHeader(textAt(answer, block)));
  const proseAfter = all.map(({ outer }, at) => answer.slice(outer[1], all[at + 1]?.outer[0]));
  // A fence among a patch's lines ends its block early, and the fence that was to end it opens another.
  if (blocks.length > 0 && !all.at(-1)!.isClosed)
    throw badPatch("The answer's last block is not closed, so the patch may be cut off.");
  if (blocks.length > 0 && proseAfter.some(hasHeader))
    throw badPatch('A part of the patch is outside its blocks.', 'Ask for the whole patch in one block.');
  const cue = choiceIn(proseAfter.slice(all.indexOf(blocks[0]!), all.indexOf(blocks.at(-1)!)));
  if (!cue) return blocks;
  const numbers = blocks.map((block) => all.indexOf(block) + 1).join(', ');
  throw badPatch(
    `The answer's patches, in blocks ${numbers}, may be alternatives: it says "${cue}" between them.`,
    'Name each block that you want with: --block N',
  );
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
  const hunks = parts.flat().flatMap((file) => file.hunks);
  const cue = choiceIn(hunks.slice(0, -1).map(({ remark }) => remark));
  if (cue)
    throw badPatch(`The patch's parts may be alternatives: it says "${cue}" between them.`, 'Ask for one of them.');
  const otherCode = (blocks || isBare ? [] : all).flatMap(({ start, language }, at) =>
    (language && ASIDE.test(language)) || chosen.some((block) => block.start === start)
      ? []
      : `${at + 1} (${language || 'no language'})`,
  );
  return { patches: parts.flat(), otherCode };
}
