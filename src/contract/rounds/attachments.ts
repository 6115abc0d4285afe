import { SurfError } from '../../base/errors.ts';
import { inMegabytes, MAX_ATTACHMENTS, MAX_FILE_BYTES } from '../../base/limits.ts';

export function assertFewEnough(count: number): void {
  if (count <= MAX_ATTACHMENTS) return;
  throw new SurfError('bad_usage', `A message takes at most ${MAX_ATTACHMENTS} files, and this one has ${count}.`, {
    hint: 'Put them in one archive, or send the rest with: surf follow ID PROMPT --file FILE',
  });
}

export function assertAttachable(name: string, bytes: number): void {
  if (bytes === 0) throw new SurfError('input_unreadable', `${name} cannot be attached: it is empty.`);
  if (bytes > MAX_FILE_BYTES)
    throw new SurfError('file_too_large', `${name} is larger than the limit of ${inMegabytes(MAX_FILE_BYTES)}.`);
}
