import { readFile, stat } from 'node:fs/promises';
import { causeOf, SurfError } from '../../src/base/errors.ts';
import { inMegabytes, MAX_FILE_BYTES } from '../../src/base/limits.ts';
import { decodeText } from '../../src/base/text.ts';

export async function readBytes(file: string): Promise<Buffer> {
  try {
    const found = await stat(file);
    if (!found.isFile()) throw new Error('it is not a regular file');
    if (found.size > MAX_FILE_BYTES) throw new Error(`it is larger than ${inMegabytes(MAX_FILE_BYTES)}`);
    return await readFile(file);
  } catch (error) {
    throw new SurfError('input_unreadable', `${file} cannot be read: ${causeOf(error)}.`, {
      cause: error,
      hint: 'Check the path.',
    });
  }
}

export const readTextFile = async (file: string): Promise<string> => decodeText(await readBytes(file), file);
