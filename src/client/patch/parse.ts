import { SurfError } from '../../base/errors.ts';
import { pathsInHeader, unquotePath } from '../git/repository.ts';

export interface HunkLine {
  /** `?` is a line with no mark: context that has lost its space, or prose after the patch. */
  mark: ' ' | '-' | '+' | '?';
  text: string;
  /** It is marked as the file's last, with no newline after it. */
  endsFile?: boolean;
}

export interface Hunk {
  /** The line numbers that its header gives. Models miscount, so they only choose among equal places. */
  oldStart?: number;
  newStart?: number;
  lines: HunkLine[];
  /** What follows it in the patch, and is no part of it. */
  remark?: string;
}

/** The part of a patch that is about one file. A path is null on the side where there is no such file. */
export interface FilePatch {
  from: string | null;
  to: string | null;
  isRename: boolean;
  isExecutable?: boolean;
  hunks: Hunk[];
}

export const badPatch = (message: string, hint?: string): SurfError =>
  new SurfError('bad_patch', `${message} Nothing was changed.`, { hint });

const MARKS = [' ', '-', '+'];
/** The file header of the format that ChatGPT writes for its own tool. */
const TOOL_HEADER = /^\*\*\* (Update|Add|Delete) File: (.+)/;
/** A line that ends a hunk: another tool's header or trailer, a fence, an ellipsis, or a here-document's last word. */
const TRAILER = /^(\*\*\* |Index: |diff |={3}|`{3}|~{3}|(\.{3}|…|EO[FT]|END|PATCH|DIFF)$)/;
/** A comment that is the whole of a text, such as the name of the next file. */
const CAPTION = /^(#|\/\/) .*$/;
const UNSUPPORTED = /^(GIT binary patch|Binary files |copy from |(new file mode|new mode|index \S+) 1[26]0000)/;

/** What the model says after a hunk, without any tool's headers and trailers. */
export const wordsAfter = ({ remark = '' }: Hunk): string =>
  remark
    .split('\n')
    .filter((line) => !TRAILER.test(line))
    .join('\n');

/** Whether a text has the header of a file's patch. */
export const hasFileHeader = (text: string): boolean =>
  /^(diff --git |--- .+\n\+\+\+ |\*\*\* (Update|Add|Delete) File: )/m.test(text);

/** Whether a text has the header of a file's patch, or of a hunk. */
export const hasHeader = (text: string): boolean => hasFileHeader(text) || /^@@( |$)/m.test(text);

/** The path after `---` or `+++`, without the time that `diff -u` adds. */
function pathIn(line: string): string | null {
  const path = unquotePath(line.slice(4).split('\t')[0]!.trim());
  return /^([ab]\/)?\/?dev\/null$/.test(path) ? null : path;
}

/** Drops git's `a/` and `b/`, but not a folder that has such a name on both sides. */
function withoutPrefixes(from: string | null, to: string | null): Pick<FilePatch, 'from' | 'to'> {
  const hasThem = (from?.startsWith('a/') ?? true) && (to?.startsWith('b/') ?? true);
  return hasThem ? { from: from && from.slice(2), to: to && to.slice(2) } : { from, to };
}

/** Whether `---` starts a file here. Inside a hunk it may be a removed line that begins with `--`. */
function isPathPair(lines: string[], at: number, isInHunk: boolean): boolean {
  const [minus = '', plus = '', next = ''] = lines.slice(at, at + 3);
  if (!minus.startsWith('--- ') || !plus.startsWith('+++ ')) return false;
  return !isInHunk || next.startsWith('@@') || /^--- (a\/|\/dev\/null)/.test(minus) || minus.slice(4) === plus.slice(4);
}

/** Notes what a line between a file's header and its first hunk says. */
function readHeaderLine(file: FilePatch, line: string): void {
  if (UNSUPPORTED.test(line))
    throw badPatch(`${file.to ?? file.from}: surf applies no binary patch, copy, link or submodule.`);
  const [, name, value = ''] =
    /^(rename from|rename to|\*\*\* Move to:|(?:new|new file|deleted file) mode) (.+)/.exec(line) ?? [];
  if (name === 'rename from') file.from = unquotePath(value);
  if (name === 'rename to' || name === '*** Move to:') Object.assign(file, { to: unquotePath(value), isRename: true });
  if (name === 'new file mode') file.from = null;
  if (name === 'deleted file mode') file.to = null;
  if (name?.startsWith('new')) file.isExecutable = value.endsWith('755');
}

function readHunkLine({ lines }: Hunk, line: string): void {
  if (line.startsWith('\\ ') && lines.length > 0) lines.at(-1)!.endsFile = true;
  else if (MARKS.includes(line[0]!)) lines.push({ mark: line[0] as HunkLine['mark'], text: line.slice(1) });
  else lines.push({ mark: '?', text: line });
}

/**
 * A hunk without what follows it. Undefined if it changes nothing. Other unmarked lines at its end stay as context, which
 * the file must have: they may be added lines that have lost their mark.
 */
function trimmed(hunk: Hunk, isAmongProse: boolean): Hunk | undefined {
  const last = hunk.lines.findLastIndex(({ mark }) => mark === '+' || mark === '-');
  const textFrom = (at: number): string =>
    hunk.lines
      .slice(at)
      .map(({ text }) => text)
      .join('\n')
      .trim();
  const end = hunk.lines.findIndex(({ mark, text }, at) => {
    if (at <= last || mark !== '?' || text === '') return false;
    const startsParagraph = hunk.lines[at - 1]?.text === '';
    return TRAILER.test(text) || (startsParagraph && (isAmongProse || CAPTION.test(textFrom(at))));
  });
  const lines = end < 0 ? [...hunk.lines] : hunk.lines.slice(0, end);
  while (lines.at(-1)?.mark === '?' && lines.at(-1)!.text === '') lines.pop();
  return last < 0 ? undefined : { ...hunk, lines, remark: textFrom(lines.length) };
}

/** Reads a unified diff as models write it. A hunk ends where the next header starts, whatever its counts say. */
export function parsePatch(text: string, isAmongProse: boolean): FilePatch[] {
  const lines = text.split('\n');
  const files: FilePatch[] = [];
  let hunk: Hunk | undefined;
  /** The last file has `diff --git`, and may still get its `---` and `+++`. */
  let awaitsPaths = false;
  const startFile = (paths: Pick<FilePatch, 'from' | 'to'>): void => {
    files.push({ ...paths, isRename: false, hunks: [] });
    hunk = undefined;
  };
  for (let at = 0; at < lines.length; at++) {
    const [line, file] = [lines[at]!, files.at(-1)];
    const [, action, path = ''] = TOOL_HEADER.exec(line) ?? [];
    if (action) {
      startFile({ from: action === 'Add' ? null : path.trim(), to: action === 'Delete' ? null : path.trim() });
    } else if (line.startsWith('diff --git ')) {
      startFile(withoutPrefixes(...pathsInHeader(line.slice('diff --git '.length).trim())));
      awaitsPaths = true;
    } else if (isPathPair(lines, at, !!hunk)) {
      const { from, to } = withoutPrefixes(pathIn(line), pathIn(lines[++at]!));
      if (!awaitsPaths || !file || hunk) startFile({ from, to });
      else if (!file.isRename) {
        Object.assign(file, { from: file.from && from, to: file.to && to, isRename: !!from && !!to && from !== to });
      }
      awaitsPaths = false;
    } else if (line.startsWith('@@') || (file && !hunk && MARKS.includes(line[0]!))) {
      if (!file) throw badPatch('A hunk of the patch names no file.');
      const [, oldStart, newStart] = /^@@+ -(\d+)\S* \+(\d+)/.exec(line)?.map(Number) ?? [];
      file.hunks.push((hunk = { oldStart, newStart, lines: [] }));
      if (!line.startsWith('@@')) readHunkLine(hunk, line);
    } else if (hunk) readHunkLine(hunk, line);
    else if (file) readHeaderLine(file, line);
    else if (/^[-+]/.test(line) && !/^(---|- )/.test(line))
      throw badPatch('A changed line of the patch is in no file.');
  }
  return files.map((file) => {
    const hunks = file.hunks.flatMap((one) => trimmed(one, isAmongProse) ?? []);
    if (file.from === null && hunks.some(({ remark = '' }) => /^(\.{3}|…)/.test(remark)))
      throw badPatch(`The new file ${file.to} breaks off at an ellipsis.`);
    return { ...file, hunks };
  });
}
