import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { stripComments } from 'jsonc-parser';
import { MAX_VALUE_BYTES } from '../../machines/workflow/limits.ts';
import type { Fields, Json } from '../../machines/workflow/plan.ts';
import { withExactNumbers } from '../../src/base/answers/value.ts';
import { causeOf, SurfError } from '../../src/base/errors.ts';
import { reportingWriteErrors, writeAtomically } from '../../src/base/files.ts';
import { readJsonc } from '../../src/base/jsonc.ts';
import { inMegabytes } from '../../src/base/limits.ts';
import { assertNoSecrets } from '../../src/base/secrets/check.ts';
import { decodeText } from '../../src/base/text.ts';
import { assertWritable } from '../../src/client/paths.ts';
import { readAll } from '../../src/client/read-text.ts';
import { parseInput } from '../../src/contract/parse-input.ts';
import { fileSteps } from '../../src/contract/workflows/file-steps.ts';

const tooLarge = (path: string): SurfError =>
  new SurfError('limit_exceeded', `${path} would pass the limit of ${inMegabytes(MAX_VALUE_BYTES)}.`);

async function read(input: Fields): Promise<Json> {
  const { path, format, allow_sensitive } = parseInput(fileSteps['file.read'], input);
  // Opening a pipe or a device may never return.
  const flaw = await stat(path).then((stats) => !stats.isFile() && 'it is not a regular file', causeOf);
  if (flaw) throw new SurfError('input_unreadable', `${path} cannot be read: ${flaw}.`);
  // Once it is a value, the text can reach a prompt or a page with no further check.
  await assertNoSecrets({ file: [path], allow_sensitive });
  const limit = { maxBytes: MAX_VALUE_BYTES, tooLarge: () => tooLarge(path) };
  const text = decodeText(await readAll(createReadStream(path), path, limit), path);
  if (format === 'text') return text;
  if (format === 'lines') return text.split('\n').flatMap((line) => line.trim() || []);
  const json = withExactNumbers(stripComments(text, ' '));
  const refuse = (offset: number, what: string): SurfError =>
    new SurfError('input_unreadable', `${path}, line ${json.slice(0, offset).split('\n').length}: ${what}`);
  return readJsonc(json, refuse).value as Json;
}

async function write(input: Fields): Promise<Json> {
  if (input.content === undefined)
    throw new SurfError('bad_value', 'The content has no value, so nothing was written.');
  const { path, content } = parseInput(fileSteps['file.write'], input);
  const bytes = Buffer.from(typeof content === 'string' ? content : `${JSON.stringify(content, null, 2)}\n`);
  if (bytes.length > MAX_VALUE_BYTES) throw tooLarge(path);
  assertWritable(path, 'file');
  await reportingWriteErrors(path, undefined, () => writeAtomically(path, bytes));
  return { path, bytes: bytes.length };
}

/** Takes `file.read` or `file.write`, and returns its value. */
export const takeFileStep = (tool: string, input: Fields): Promise<Json> =>
  (tool === 'file.read' ? read : write)(input);
