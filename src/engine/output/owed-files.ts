import { readFile, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import type { Round } from '../../../machines/round/record.ts';
import { messageOf, SurfError } from '../../base/errors.ts';
import { crashWindow } from '../../base/crash-window.ts';
import { writeOutput, type EachFile } from '../../base/files.ts';
import { wasAskedVia } from '../../contract/protocol.ts';
import {
  owesNoFiles,
  markFilesWritten,
  notePartialWrite,
  readPartialWrite,
  roundsOwingFiles,
} from '../../store/owed-files.ts';
import { writeHomeCopy } from '../../store/record-dumps.ts';
import { findRound } from '../../store/records.ts';
import { saveArtifacts } from './artifacts.ts';
import type { Services } from '../services.ts';
import { writeFormatted } from './formatted-files.ts';
import { settlePanel } from '../panels/settle.ts';
import { ensureContinuation } from '../rounds/continuations.ts';
import { readResultText } from '../rounds/view.ts';
import { updateProjectBinding } from '../tabs/choose.ts';
import { writeReceipt } from './receipt.ts';

/** The attempts under way, by round. A second could overwrite the caller's edits; only the daemon makes any. */
const underWay = new Map<string, Promise<boolean>>();

/** Returns a wrapper that skips the files in `written`, and adds each file that it writes. */
function onlyOwed(written: Set<string>, failedAt: number | undefined): EachFile {
  return async (path, write) => {
    if (written.has(path)) return;
    const fileAt = () =>
      stat(path).then(
        (found) => (found.isFile() ? found : undefined),
        () => undefined,
      );
    // A late write does not replace a file that a later round or a person has written since the failure.
    if (failedAt === undefined || ((await fileAt())?.mtimeMs ?? 0) <= failedAt) {
      await write();
      // The file is backdated, so that a later round that owes the same file still replaces it.
      if (failedAt !== undefined && (await fileAt())) await utimes(path, new Date(), new Date(failedAt));
    }
    written.add(path);
  };
}

/** An MCP tool replaces no file. It checks its outputs at the call, and this covers one that has been made since. */
function sparingNewFiles({ id, request, createdAt }: Round, each: EachFile): EachFile {
  if (!wasAskedVia(request.askedBy, 'mcp')) return each;
  return (path, write, content) =>
    each(path, async () => {
      const found = content !== undefined && (await stat(path).catch(() => undefined));
      if (found && found.isFile() && found.mtimeMs > createdAt && !(await readFile(path)).equals(Buffer.from(content)))
        throw new SurfError('output_unwritable', `${path} has been made meanwhile, and is left as it is.`, {
          details: { id },
          hint: 'Nothing is lost. Call surf_result with another output.',
        });
      return write();
    });
}

/** Writes an ended round's files, and queues its continuation or judge. Tries all of them, and returns the failures. */
async function writeParts(services: Services, round: Round, once: EachFile): Promise<unknown[]> {
  const { store, paths } = services;
  const { id, request } = round;
  const folder = join(paths.receipts, id);
  const output = round.step === 'captured' ? request.output : null;
  const writeAnswer = (file: string, of: string, text: string): Promise<unknown> =>
    once(file, () => writeOutput(file, of, text), `${text}\n`);
  const outcomes = await Promise.allSettled([
    request.files && writeFormatted(services, id, undefined, once),
    output !== null && readResultText(store, round).then((text) => writeAnswer(output, id, text)),
    once(folder, () => writeReceipt(services, round, folder)),
    saveArtifacts(services, round, request.modes?.saves, once),
    ensureContinuation(store, round),
    settlePanel(store, round).then((owed) => owed && writeAnswer(owed.file, request.panel!.id, owed.text)),
  ]);
  return outcomes.flatMap((outcome) => (outcome.status === 'rejected' ? [outcome.reason as unknown] : []));
}

async function attemptWrite(services: Services, id: string): Promise<boolean> {
  const { store, machine, log } = services;
  const loaded = await findRound(store, id);
  if (!loaded || loaded.round.endedAt === null || (await owesNoFiles(store, machine, id))) return false;
  const earlier = await readPartialWrite(store, id);
  const written = new Set(earlier?.written);
  crashWindow('before', 'writeFiles');
  // Only the first attempt updates the binding. A damaged one is reported by the next round that needs it.
  if (!earlier)
    await updateProjectBinding(loaded.round).catch((error: unknown) => log.warn({ round: id }, messageOf(error)));
  const once = sparingNewFiles(loaded.round, onlyOwed(written, earlier?.failedAt));
  const failures = await writeParts(services, loaded.round, once);
  if (failures.length > 0) {
    const [endedAt, failedAt] = [loaded.round.endedAt, earlier?.failedAt ?? Date.now()];
    // Stored only after the first attempt, or one that wrote another file, to spare Redis a write every 3 s.
    if (written.size !== earlier?.written.length)
      await notePartialWrite(store, loaded, {
        endedAt,
        failedAt,
        written: [...written],
        reasons: failures.map(messageOf),
      });
    throw failures[0];
  }
  crashWindow('after', 'writeFiles');
  await writeHomeCopy(store, id, loaded.revision);
  await markFilesWritten(store, loaded);
  return true;
}

/** Writes an ended round's receipt and output files, unless they are all written. Returns whether any were owed. */
export function writeOwedFiles(services: Services, id: string): Promise<boolean> {
  const attempt = underWay.get(id) ?? attemptWrite(services, id).finally(() => underWay.delete(id));
  underWay.set(id, attempt);
  return attempt;
}

/** Writes the files of each round that still owes any, and counts those rounds. */
export async function writeAllOwedFiles(services: Services): Promise<number> {
  let count = 0;
  // Whoever waits for a round is told why its file cannot be written; here it is only tried again.
  for (const id of await roundsOwingFiles(services.store, services.machine))
    count += await writeOwedFiles(services, id).then(Number, () => 0);
  return count;
}
