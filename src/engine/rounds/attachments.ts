import type { StoredFile } from '../../../machines/round/stored-files.ts';
import { SurfError } from '../../base/errors.ts';
import { hasBlob, putBlob } from '../../home/blobs.ts';
import { readInputFiles } from '../../home/input-files.ts';
import { localProfileNames } from '../../home/profiles.ts';
import { assertNoSecrets } from '../../base/secrets/check.ts';
import { shareFile } from '../blobs.ts';
import type { Call } from '../services.ts';
import type { AskInput } from './plan.ts';

/** Copies to the home the files that a caller named by path. surf's own clients upload theirs with `stash` instead. */
export async function withFilesCopied({ paths }: Call, { file, ...rest }: AskInput): Promise<AskInput> {
  await assertNoSecrets({ ...rest, file });
  const asked = { ...rest, allow_sensitive: false, allow_file: undefined };
  if (!file?.length) return asked;
  const copied = await readInputFiles(file, (chunks) => putBlob(paths, chunks));
  return { ...asked, attachments: [...(asked.attachments ?? []), ...copied] };
}

/** Makes a round's attachments available to every machine that may run it. */
export async function provideFiles(
  call: Call,
  asked: Partial<AskInput>,
  files: StoredFile[],
  profiles: string[],
): Promise<void> {
  for (const given of asked.attachments ?? []) if ('text' in given) await putBlob(call.paths, Buffer.from(given.text));
  for (const file of files) {
    if (!(await hasBlob(call.paths, file)))
      throw new SurfError('input_unreadable', `The engine has no copy of ${file.name}.`);
    if (profiles.some((name) => !localProfileNames(call).includes(name))) await shareFile(call, file);
  }
}
