import { z } from 'zod';
import { SurfError } from '../../base/errors.ts';
import { readValidated } from '../../base/json-file.ts';

const globs = z.union([z.array(z.string()), z.string().transform((one) => [one])]).optional();
const listSchema = z.strictObject({ include: globs, files: globs, exclude: globs });

function parseList(text: string): unknown {
  // A glob may start with a brace too, as in {src,test}/*.ts.
  if (/^\s*\{\s*["}]/.test(text)) return JSON.parse(text);
  return { include: text.split('\n').flatMap((line) => (line.trim().startsWith('#') ? [] : line.trim() || [])) };
}

/** The globs of a `--context-file`: one a line, or JSON's `include` and `exclude`. One that excludes starts with `!`. */
export function globsIn(file: string): string[] {
  const list = readValidated(file, listSchema, parseList);
  if (!list) throw new SurfError('input_unreadable', `${file} cannot be read: there is no such file.`);
  const wanted = [...(list.include ?? []), ...(list.files ?? [])];
  if (wanted.every((glob) => glob.startsWith('!')))
    throw new SurfError('no_files_matched', `${file} names no files to send.`, { hint: 'Put one glob on each line.' });
  return [...wanted, ...(list.exclude ?? []).map((glob) => `!${glob}`)];
}
