import { isDeepStrictEqual } from 'node:util';
import { badPatch, type Hunk, type HunkLine } from './parse.ts';

/** A run of lines that a hunk replaces. `at` counts from 0, in the file as it is. */
interface Edit {
  at: number;
  removed: number;
  added: string[];
}

/** The finding that a change is in the files: for certain, or only in that they have lines like its result. */
export type Applied = 'applied' | 'maybeApplied';

/** A file's text after its hunks, or the finding that they are all in it already. */
export type Patched = { text: string; added: number; removed: number } | Applied;

export const isApplied = (finding: unknown): finding is Applied => finding === 'applied' || finding === 'maybeApplied';

const BOM = '\uFEFF';
const QUOTED_CHARS = 60;

const sideOf = ({ lines }: Hunk, without: HunkLine['mark']): string[] =>
  lines.flatMap(({ mark, text }) => (mark === without ? [] : text.replace(BOM, '').trimEnd()));

function placesOf(wanted: string[], lines: string[]): number[] {
  return wanted.length === 0
    ? []
    : lines.flatMap((_, at) => (wanted.every((one, n) => lines[at + n] === one) ? at : []));
}

/**
 * Whether a hunk's result, at this place, leaves no room for a line that it was to remove. Each side of the change needs a
 * line of context with a word in it, or the file's edge.
 */
function isPinned(hunk: Hunk, at: number, length: number, lines: string[]): boolean {
  const isChange = ({ mark }: HunkLine): boolean => mark === '+' || mark === '-';
  const hasWord = (context: HunkLine[]): boolean => context.some(({ text }) => /[\p{L}\p{N}]/u.test(text));
  const above = hunk.lines.slice(0, hunk.lines.findIndex(isChange));
  const below = hunk.lines.slice(hunk.lines.findLastIndex(isChange) + 1);
  if (!hunk.lines.some(({ mark }) => mark === '-')) return hasWord([...above, ...below]);
  return (hasWord(above) || at === 0) && (hasWord(below) || at + length === lines.length);
}

/**
 * Where a hunk goes. Its lines must be the file's, but for white space at their ends. Git would take the nearest of
 * several such places, and would add the same lines again on a second run.
 */
function locate(hunk: Hunk, lines: string[], name: string): number | Applied {
  const [before, after] = [sideOf(hunk, '+'), sideOf(hunk, '-')];
  if (before.length === 0) {
    if (lines.length === 0) return 0;
    if (isDeepStrictEqual(lines, after)) return 'applied';
    throw badPatch(`${name} has no lines of context, so its place is unknown.`);
  }
  const done = isDeepStrictEqual(before, after) ? [] : placesOf(after, lines);
  const isInResult = (at: number): boolean => done.some((one) => one <= at && at + before.length <= one + after.length);
  const places = placesOf(before, lines).filter((at) => !isInResult(at));
  const stated = places.find((at) => at + 1 === hunk.oldStart);
  if (stated !== undefined) return stated;
  const isDoneAsStated = done.some((at) => at + 1 === hunk.newStart);
  if (places.length === 0 && done.length === 1 && isPinned(hunk, done[0]!, after.length, lines)) return 'applied';
  if (isDoneAsStated || (places.length === 0 && done.length > 0)) return 'maybeApplied';
  if (places.length === 1) return places[0]!;
  if (places.length > 1)
    throw badPatch(
      `${name} fits at lines ${places
        .slice(0, 10)
        .map((at) => at + 1)
        .join(', ')}, and names none of them.`,
    );
  const missing = before.find((line) => !lines.includes(line))?.slice(0, QUOTED_CHARS);
  const why =
    missing === undefined ? 'does not have its lines in that order' : `has no line ${JSON.stringify(missing)}`;
  throw badPatch(`${name} does not fit: the file ${why}.`);
}

function editsOf({ lines }: Hunk, start: number): Edit[] {
  const edits: Edit[] = [];
  let [at, isOpen] = [start, false];
  for (const { mark, text } of lines) {
    const isChange = mark === '+' || mark === '-';
    if (isChange && !isOpen) edits.push({ at, removed: 0, added: [] });
    isOpen = isChange;
    if (mark === '+') edits.at(-1)!.added.push(text);
    else at++;
    if (mark === '-') edits.at(-1)!.removed++;
  }
  return edits;
}

/** The edits in order. One that is given twice, as in a step and then in the whole patch, counts once. */
function withoutConflicts(all: Edit[], path: string): Edit[] {
  const edits = all
    .toSorted((one, other) => one.at - other.at)
    .filter((edit, at, sorted) => !isDeepStrictEqual(edit, sorted[at - 1]));
  const clash = edits.find(({ at }, n) => n > 0 && at < edits[n - 1]!.at + Math.max(1, edits[n - 1]!.removed));
  if (!clash) return edits;
  throw badPatch(
    `The answer changes line ${clash.at + 1} of ${path} in two ways.`,
    'If they are alternatives, name each block that you want with: --block N',
  );
}

/** Whether the file is to end in a newline, if the hunks say. */
function endsInNewline(hunks: Hunk[]): boolean | undefined {
  const marks = hunks.flatMap(({ lines }) => lines.flatMap(({ mark, endsFile }) => (endsFile ? mark : [])));
  return marks.includes('+') ? false : marks.includes('-') || undefined;
}

/** Applies hunks to a file's text. Its BOM, its line endings and every line that they leave alone stay as they are. */
export function applyHunks(original: string, hunks: Hunk[], path: string): Patched {
  const bom = original.startsWith(BOM) ? BOM : '';
  const lines: string[] = original.slice(bom.length).match(/[^\n]*\n|[^\n]+/g) ?? [];
  const bare = lines.map((line) => line.trimEnd());
  const places = hunks.map((hunk, at) => locate(hunk, bare, `Hunk ${at + 1} of ${path}`));
  const applied = places.findIndex(isApplied);
  if (applied >= 0 && places.every(isApplied)) return places.includes('maybeApplied') ? 'maybeApplied' : 'applied';
  if (applied >= 0) throw badPatch(`Hunk ${applied + 1} of ${path} seems to be applied already, and others are not.`);

  const edits = withoutConflicts(
    hunks.flatMap((hunk, at) => editsOf(hunk, places[at] as number)),
    path,
  );
  const endingNear = (at: number): string => /\r?\n$/.exec(lines[at] ?? '')?.[0] ?? /\r?\n/.exec(original)?.[0] ?? '\n';
  const hadNewline = lines.at(-1)?.endsWith('\n') ?? true;
  if (!hadNewline) lines[lines.length - 1] += endingNear(0);
  let [text, next] = ['', 0];
  for (const { at, removed, added } of edits) {
    text += lines.slice(next, at).join('') + added.map((line) => line + endingNear(at)).join('');
    next = at + removed;
  }
  text += lines.slice(next).join('');
  if (!(endsInNewline(hunks) ?? hadNewline)) text = text.replace(/\r?\n$/, '');
  return {
    text: text.startsWith(BOM) ? text : bom + text,
    added: edits.reduce((sum, { added }) => sum + added.length, 0),
    removed: edits.reduce((sum, { removed }) => sum + removed, 0),
  };
}
