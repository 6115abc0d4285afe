import { mkdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Artifact } from '../../../machines/round/modes.ts';
import type { Round } from '../../../machines/round/record.ts';
import { parseJson } from '../../base/json-lines.ts';
import { receiptView, VALUE_FILE, type Receipt } from '../../contract/rounds/views.ts';
import { receiptFilePath, sha256, writeAtomically, reportingWriteErrors } from '../../base/files.ts';
import { EVIDENCE_FILES, readSharedEvidence, type EvidenceFile } from '../../store/evidence.ts';
import { readJournal } from '../../store/journal.ts';
import { readText } from '../../store/records.ts';
import { receiptNameOf, writeArtifacts } from './artifacts.ts';
import type { Services } from '../services.ts';
import { viewRound } from '../rounds/view.ts';

type Files = Record<string, string | Buffer>;

/** Reads a round's evidence from this home, or from Redis if another machine ran the round. */
export async function readEvidence({ store, paths }: Services, id: string, name: EvidenceFile): Promise<Buffer | null> {
  return (await readSharedEvidence(store, id, name)) ?? readFile(join(paths.receipts, id, name)).catch(() => null);
}

/** The receipt, and the files that it vouches for. A text file ends in one newline, as it would on stdout. */
export async function receiptOf(
  services: Services,
  round: Round,
): Promise<{ receipt: Receipt; prompt: string; files: Files }> {
  const { store } = services;
  const [{ response, partial_response: partial, value: _, value_text: valueText, ...view }, prompt, context, timeline] =
    await Promise.all([
      viewRound(store, round),
      readText(store, round.id, 'prompt'),
      readText(store, round.id, 'context'),
      readJournal(store, round.id),
    ]);
  const files: Files = { 'prompt.md': `${prompt}\n` };
  if (context) files['context.json'] = `${context}\n`;
  if (response !== undefined) files['answer.md'] = `${response}\n`;
  if (valueText !== undefined) files[VALUE_FILE] = `${valueText}\n`;
  if (partial !== undefined) files['partial.md'] = `${partial}\n`;
  const ofCaptured = round.fallback.length > 0 ? (['page.html'] as const) : [];
  for (const name of round.step === 'captured' ? ofCaptured : EVIDENCE_FILES) {
    const content = await readEvidence(services, round.id, name);
    if (content) files[name] = content;
  }
  const receipt: Receipt = {
    version: 1,
    round: view,
    sentinel: round.request.sentinel,
    prompt_sha256: round.request.promptHash,
    answer_sha256: round.answer?.hash ?? null,
    timeline,
    files: Object.fromEntries([
      ...Object.entries(files).map(([name, content]) => [name, sha256(content)]),
      ...(round.answer?.artifacts ?? []).map((artifact) => [receiptNameOf(artifact), artifact.hash]),
    ]),
  };
  return { receipt, prompt, files };
}

/**
 * Writes a receipt's folder, `receipt.json` last so that its files are all there. Returns the artifacts that are gone.
 */
export async function writeReceipt(services: Services, round: Round, folder: string): Promise<Artifact[]> {
  const { receipt, files } = await receiptOf(services, round);
  const destinations = (round.answer?.artifacts ?? []).map((one): [string, Artifact] => [
    join(folder, receiptNameOf(one)),
    one,
  ]);
  let gone: Artifact[] = [];
  await reportingWriteErrors(folder, round.id, async () => {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    // The files of an earlier receipt in this folder are removed, or they would pass for this round's.
    const earlier = receiptView.safeParse(
      parseJson(await readFile(join(folder, 'receipt.json'), 'utf8').catch(() => '')),
    ).data;
    for (const name of Object.keys(earlier?.files ?? {}))
      if (!(name in receipt.files)) await rm(receiptFilePath(folder, name), { force: true });
    gone = await writeArtifacts(services, round.id, destinations);
    await Promise.all(Object.entries(files).map(([name, content]) => writeAtomically(join(folder, name), content)));
    await writeAtomically(join(folder, 'receipt.json'), `${JSON.stringify(receipt, null, 2)}\n`);
  });
  return gone;
}
