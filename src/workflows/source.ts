import { closeSync, openSync, readSync } from 'node:fs';
import { distance } from 'fastest-levenshtein';
import { visit } from 'jsonc-parser';
import { isMap, isNode, isScalar, parseDocument, visit as visitYaml } from 'yaml';
import { MAX_DEFINITION_BYTES } from '../../machines/workflow/limits.ts';
import { causeOf, messageOf, SurfError } from '../base/errors.ts';
import { assertNoCodeFence, readJsonc, type Located, type Path } from '../base/jsonc.ts';
import { inMegabytes } from '../base/limits.ts';
import { decodeText } from '../base/text.ts';

/** A definition as it was written. */
export interface Source extends Located {
  /** Its file, or what to call it. */
  name: string;
  text: string;
}

type SourceText = Pick<Source, 'name' | 'text'>;

/** A member of a definition. */
export interface Member {
  source: Source;
  path: Path;
}

const SHOWN_CHARS = 100;

export function errorAtOffset({ name, text }: SourceText, offset: number, what: string, hint: string): SurfError {
  const lines = text.slice(0, offset).split('\n');
  const [line, column] = [lines.length, lines.at(-1)!.length + 1];
  return new SurfError('bad_workflow', `${name}, line ${line}, column ${column}: ${what.slice(0, 5 * SHOWN_CHARS)}`, {
    details: { source: name, line, column },
    hint,
  });
}

export const errorAt = ({ source, path }: Member, what: string, hint: string): SurfError =>
  errorAtOffset(source, source.offsetOf(path), what, hint);

/** A "Did you mean" hint with the nearest of `known`, or `otherwise` if none is near. */
export function suggestion(word: string, known: string[], otherwise: string): string {
  const given = word.slice(0, SHOWN_CHARS).toLowerCase();
  const sorted = (text: string): string => text.split('').toSorted().join('');
  // Swapped letters count as one mistake, although they are two edits.
  const away = (name: string): number => (sorted(name) === sorted(given) ? 1 : distance(given, name));
  const [nearest] = known.toSorted((one, other) => away(one.toLowerCase()) - away(other.toLowerCase()));
  const isNear = nearest !== undefined && away(nearest.toLowerCase()) <= Math.max(1, given.length / 3);
  return isNear ? `Did you mean "${nearest}"?` : otherwise;
}

/** Refuses a number that parsing would silently change: a code such as 007, a phone number, a long id. */
function checkNumber(source: SourceText, offset: number, written: string, value: unknown): void {
  if (typeof value === 'number' && (/^(\+|-?0\d)/.test(written) || !(Math.abs(value) <= Number.MAX_SAFE_INTEGER)))
    throw errorAtOffset(source, offset, `${written} would be read as ${value}.`, 'If it is text, put it in quotes.');
}

/** Refuses the name `__proto__`, which would set an object's prototype and not a member. */
function checkName(source: SourceText, offset: number, member: unknown): void {
  if (member === '__proto__')
    throw errorAtOffset(source, offset, 'Nothing can be named "__proto__".', 'Choose another name.');
}

function parseJson(file: SourceText): Source {
  const { text } = file;
  const located = readJsonc(text, (...args) => errorAtOffset(file, ...args));
  visit(text, {
    onObjectProperty: (member, offset) => checkName(file, offset, member),
    onLiteralValue: (value, offset, length) => checkNumber(file, offset, text.slice(offset, offset + length), value),
  });
  return { ...file, ...located };
}

function parseYaml(file: SourceText): Source {
  const { text } = file;
  assertNoCodeFence(text, (...args) => errorAtOffset(file, ...args));
  const document = parseDocument(text, { prettyErrors: false, merge: true });
  const [error] = document.errors;
  const hardSpace = error ? /^ *(-|(- )?\w+:)?(?=\u00A0)/m.exec(text) : null;
  if (hardSpace)
    throw errorAtOffset(
      file,
      hardSpace.index + hardSpace[0].length,
      'This is a no-break space.',
      'Type a plain space.',
    );
  if (error) {
    const hint = /^[^"']*%\{/.test(text.slice(text.lastIndexOf('\n', error.pos[0]) + 1).split('\n')[0]!)
      ? 'Put a value that has a placeholder in quotes: "%{name}".'
      : 'Indent with spaces, evenly, and put text that has ": " or " #" in quotes.';
    throw errorAtOffset(file, error.pos[0], `${error.message.split('\n')[0]}.`, hint);
  }
  // To the parser, `!important` is a tag that it does not know, on an empty text.
  const tag = document.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
  if (tag) throw errorAtOffset(file, tag.pos[0], `${tag.message}.`, 'Put text that begins with ! in quotes.');
  visitYaml(document, {
    Scalar(role, { range, source = '', value }) {
      if (role === 'key') checkName(file, range![0], value);
      checkNumber(file, range![0], source, value);
    },
  });
  const offsetOf = (path: Path): number => {
    if (path.length === 0) return document.contents?.range[0] ?? 0;
    const around = document.getIn(path.slice(0, -1), true);
    const node = isMap(around)
      ? around.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
      : document.getIn(path, true);
    return isNode(node) && node.range ? node.range[0] : offsetOf(path.slice(0, -1));
  };
  // The value goes through JSON, so that an alias that contains itself is refused here.
  return { ...file, value: JSON.parse(JSON.stringify(document.toJS() ?? null)), offsetOf };
}

/** Parses JSON or YAML. The extension says which or, failing that, the first character. */
export function parseSource(name: string, text: string): Source {
  const isJson = /\.jsonc?$/i.test(name) || (!/\.ya?ml$/i.test(name) && /^\s*[{[/]/.test(text));
  if (!text.trim()) throw errorAtOffset({ name, text }, 0, 'It is empty.', 'A workflow is { "steps": [ … ] }.');
  try {
    return isJson ? parseJson({ name, text }) : parseYaml({ name, text });
  } catch (error) {
    if (error instanceof SurfError) throw error;
    const what = error instanceof RangeError ? 'It is nested too deeply.' : `${messageOf(error).split('\n')[0]}.`;
    throw errorAtOffset({ name, text }, 0, what, 'Write its steps out, or move some to a sub-workflow.');
  }
}

/** Reads a definition's file, and no more of it than the limit, since it may be a pipe or a device. */
function readText(file: string): string {
  const bytes = Buffer.allocUnsafe(MAX_DEFINITION_BYTES + 1);
  let length = 0;
  try {
    const fd = file === '-' ? 0 : openSync(file, 'r');
    try {
      for (let more = 1; more > 0 && length < bytes.length; length += more)
        more = readSync(fd, bytes, length, bytes.length - length, null);
    } finally {
      if (fd !== 0) closeSync(fd);
    }
  } catch (error) {
    throw new SurfError('input_unreadable', `${file} cannot be read: ${causeOf(error)}.`, { cause: error });
  }
  if (length > MAX_DEFINITION_BYTES)
    throw new SurfError('bad_workflow', `${file} is larger than the limit of ${inMegabytes(MAX_DEFINITION_BYTES)}.`, {
      hint: 'Use a loop, or move some steps to a sub-workflow.',
    });
  return decodeText(bytes.subarray(0, length), file);
}

export const readSource = (file: string): Source => parseSource(file === '-' ? 'stdin' : file, readText(file));
