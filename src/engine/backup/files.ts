import { createHash, randomUUID } from 'node:crypto';
import { z } from 'zod';
import { storedFilesOf } from '../../../machines/round/state.ts';
import { hashSchema } from '../../../machines/round/stored-files.ts';
import { digestOf, finishDraft, readPieces, writeDraft } from '../../home/blobs.ts';
import type { Paths } from '../../home/paths.ts';
import { parseRecord } from '../../store/migrate.ts';
import { locateFile } from '../blobs.ts';
import type { Services } from '../services.ts';

/**
 * A piece of a file, as a backup's line. Pieces come in order, before the file's first round, and the last is empty.
 */
export const pieceSchema = z.object({ file: hashSchema, base64: z.string() });
export type Piece = z.infer<typeof pieceSchema>;

/**
 * The pieces of a round's files, except those in `written`, to which it adds. `onMissing` gets the lost ones' names.
 */
export async function* fileLinesOf(
  services: Services,
  record: string,
  written: Set<string>,
  onMissing: (name: string) => void,
): AsyncGenerator<Piece> {
  const parsed = parseRecord(record);
  for (const file of 'round' in parsed ? storedFilesOf(parsed.round) : []) {
    if (written.has(file.hash)) continue;
    written.add(file.hash);
    const path = await locateFile(services, file);
    // A damaged file would make the whole backup one that cannot be restored.
    if (!path || (await digestOf(readPieces(path))).hash !== file.hash) {
      onMissing(file.name);
      continue;
    }
    for await (const piece of readPieces(path)) yield { file: file.hash, base64: piece.toString('base64') };
    yield { file: file.hash, base64: '' };
  }
}

/** Returns a check to call with each piece in turn. It is false for the last piece of a file whose digest is wrong. */
export function pieceChecker(): (piece: Piece) => boolean {
  let hash = createHash('sha256');
  return ({ file, base64 }) => {
    hash.update(base64, 'base64');
    if (base64) return true;
    const isWhole = hash.digest('hex') === file;
    hash = createHash('sha256');
    return isWhole;
  };
}

export function pieceWriter(paths: Paths): (piece: Piece) => Promise<void> {
  const draft = randomUUID();
  let offset = 0;
  return async ({ base64 }) => {
    const bytes = Buffer.from(base64, 'base64');
    await writeDraft(paths, draft, offset, bytes);
    offset = base64 ? offset + bytes.length : 0;
    if (!base64) await finishDraft(paths, draft);
  };
}
