import { z } from 'zod';
import {
  batchSchema,
  findBatch,
  listBatches,
  noteWritten,
  readPart,
  readWritten,
  saveBatch,
} from '../../home/batch-files.ts';
import type { Call } from '../services.ts';

/** A batch's line in a backup. `parts` are its sheet and its rows, in base64. */
export const batchLineSchema = z.object({
  batch: batchSchema,
  parts: z.array(z.string()),
  written: z.array(z.string()),
});
export type BatchLine = z.infer<typeof batchLineSchema>;

export async function* batchLines({ paths, warn }: Call): AsyncGenerator<BatchLine> {
  for (const batch of await listBatches(paths)) {
    const parts = await Promise.all([readPart(paths, batch, 'base'), readPart(paths, batch, 'rows')]).catch(() => {});
    const written = [...(await readWritten(paths, batch.id))];
    if (parts) yield { batch, parts: parts.map((part) => part.toString('base64')), written };
    else warn(`The backup lacks the sheet of batch ${batch.id}: its files cannot be read.`);
  }
}

/** Restores a batch, unless there is one with its id, which is newer than the backup's. */
export async function restoreBatch({ paths }: Call, { batch, parts, written }: BatchLine): Promise<void> {
  if (await findBatch(paths, batch.id)) return;
  const contents = parts.map((part) => Buffer.from(part, 'base64'));
  await saveBatch(paths, batch, contents);
  await noteWritten(paths, batch.id, written);
}
