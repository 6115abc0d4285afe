import { createReadStream, existsSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { matches, type Artifact, type Saves } from '../../../machines/round/modes.ts';
import type { Round } from '../../../machines/round/record.ts';
import { SurfError } from '../../base/errors.ts';
import {
  everyFile,
  keepingCopy,
  safeFileName,
  sha256,
  writeAtomically,
  reportingWriteErrors,
  type EachFile,
} from '../../base/files.ts';
import { blobPath } from '../../home/blobs.ts';
import { locateFile } from '../blobs.ts';
import type { Services } from '../services.ts';

const PIECE_BYTES = 4 * 1024 * 1024;

/** An artifact's path within a receipt's folder. */
export const receiptNameOf = ({ name }: Artifact): string => `artifacts/${safeFileName(name)}`;

/** Reads an artifact. Null if its bytes are not here, or are no longer what was captured. */
async function bytesOf(services: Services, artifact: Artifact): Promise<Buffer | null> {
  const path = await locateFile(services, artifact);
  const bytes = path === null ? null : await readFile(path);
  return bytes && sha256(bytes) === artifact.hash ? bytes : null;
}

/** Writes artifacts one at a time, which bounds the memory. Returns those whose bytes are gone. */
export async function writeArtifacts(
  services: Services,
  id: string,
  destinations: [string, Artifact][],
  each = everyFile,
): Promise<Artifact[]> {
  const gone: Artifact[] = [];
  for (const [path, artifact] of destinations) {
    const bytes = await bytesOf(services, artifact);
    if (bytes) await each(path, () => reportingWriteErrors(path, id, () => writeAtomically(path, bytes)), bytes);
    else gone.push(artifact);
  }
  return gone;
}

export function assertNoneGone({ id, conversation }: Round, gone: Artifact[]): void {
  if (gone.length === 0) return;
  const message = `This machine has no whole copy of ${gone.map(({ name }) => name).join(', ')}.`;
  const hint = conversation ? `Fetch files again: surf download --url ${conversation.url} --output-dir DIR` : undefined;
  throw new SurfError('artifact_missing', message, { details: { id }, hint });
}

/** Reads a piece of the artifact with this hash. The caller checks the whole against the hash. */
export async function readArtifactPiece(
  services: Services,
  round: Round,
  hash: string,
  start: number,
): Promise<Buffer> {
  const { id, answer } = round;
  const artifact = answer?.artifacts?.find((one) => one.hash === hash);
  if (!artifact) throw new SurfError('artifact_missing', `Round ${id} has no such file.`, { details: { id } });
  const path = await locateFile(services, artifact);
  if (path === null) assertNoneGone(round, [artifact]);
  return buffer(createReadStream(path!, { start, end: start + PIECE_BYTES - 1 }));
}

/** Where each of a round's artifacts goes. An image or a zip that is asked for by name must be there. */
function destinationsOf({ id, answer }: Round, { image, file, folder, matching }: Saves): [string, Artifact][] {
  const all = (answer?.artifacts ?? []).filter((one) => matching?.some((pattern) => matches(pattern, one)) ?? true);
  const images = all.filter(({ kind }) => kind === 'image');
  const first = all.find((one) => one.kind === 'file' && (matching || matches('*.zip', one)));
  if ((image && images.length === 0) || (file && !first))
    throw new SurfError('artifact_missing', `Round ${id} has no ${file && !first ? 'such file' : 'image'}.`, {
      details: { id },
    });
  const numbered = (path: string, index: number): string =>
    index === 0 ? path : `${path.slice(0, path.length - extname(path).length)}-${index + 1}${extname(path)}`;
  return [
    ...(image ? images.map((one, index): [string, Artifact] => [numbered(image, index), one]) : []),
    ...(file ? [[file, first!] as [string, Artifact]] : []),
    ...(folder ? all.map((one): [string, Artifact] => [join(folder, safeFileName(one.name)), one]) : []),
  ];
}

/** Whether replacing a file would lose bytes of which surf has no copy. */
async function isOnlyCopy({ paths }: Services, path: string): Promise<boolean> {
  if (!(await stat(path).catch(() => undefined))?.isFile()) return false;
  return !existsSync(blobPath(paths, sha256(await readFile(path).catch(() => ''))));
}

export async function saveArtifacts(
  services: Services,
  round: Round,
  saves: Saves | undefined,
  each = everyFile,
): Promise<void> {
  if (!saves || round.step !== 'captured') return;
  // The user has chosen two of the names. The site has chosen the others, and they may be those of the user's files.
  const keeping: EachFile = (path, write, content) => {
    const isNamed = path === saves.image || path === saves.file;
    const keep = async () => (!isNamed && (await isOnlyCopy(services, path)) ? keepingCopy(path, write) : write());
    return each(path, keep, content);
  };
  assertNoneGone(round, await writeArtifacts(services, round.id, destinationsOf(round, saves), keeping));
}
