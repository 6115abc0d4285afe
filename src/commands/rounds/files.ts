import { causeOf, errnoOf, SurfError } from '../../base/errors.ts';
import { secretIn } from '../../base/secrets/check.ts';
import { readArtifactPiece } from '../../engine/output/artifacts.ts';
import { writeFormatted } from '../../engine/output/formatted-files.ts';
import type { Handler } from '../../engine/services.ts';
import { blobPath, finishDraft, writeDraft } from '../../home/blobs.ts';
import { loadRound } from '../../store/records.ts';

const stash: Handler<'stash'> = async ({ draft, offset, base64, scan_as }, { paths }) => {
  try {
    await writeDraft(paths, draft, offset, base64 ?? '');
    const stored = base64 === undefined ? await finishDraft(paths, draft) : null;
    if (stored && stored.bytes !== offset) throw new Error('part of it is missing');
    return { stored, secret: stored && scan_as ? await secretIn(blobPath(paths, stored.hash), scan_as) : undefined };
  } catch (error) {
    const code = errnoOf(error) === 'ENOSPC' ? 'disk_full' : 'engine_unavailable';
    throw new SurfError(
      code,
      `The file could not be copied to ${paths.blobs}: ${causeOf(error)}. Nothing was queued.`,
      { cause: error },
    );
  }
};

const files: Handler<'files'> = async ({ id, ...wanted }, call) => ({
  written: await writeFormatted(call, id, wanted),
});

const artifact: Handler<'artifact'> = async ({ id, sha256, offset }, call) => {
  const { round } = await loadRound(call.store, id);
  return { base64: (await readArtifactPiece(call, round, sha256, offset)).toString('base64') };
};

export const fileHandlers = { stash, files, artifact };
