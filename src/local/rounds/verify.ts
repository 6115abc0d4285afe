import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { z } from 'zod';
import type { Check } from '../../contract/views/checks.ts';
import { failure, SurfError } from '../../base/errors.ts';
import { parseJson } from '../../base/json-lines.ts';
import { shellQuote } from '../../base/shell-quote.ts';
import { LAST } from '../../contract/references.ts';
import { receiptView, VALUE_FILE, type Receipt } from '../../contract/rounds/views.ts';
import { receiptFilePath, sha256 } from '../../base/files.ts';
import { decodeText } from '../../base/text.ts';
import { isWithin } from '../../home/access/scope.ts';
import { stagingRoot } from '../../home/remote-clients.ts';
import type { LocalHandler } from '../handler.ts';

const verdict = (name: string, flaw: string | false, detail: string): Check => ({
  name,
  ok: !flaw,
  detail: flaw || detail,
});

/** Checks a file against its hashes. `textHash` is of the text alone, without the newline that ends the file. */
function checkFile(name: string, path: string, fileHash: string | undefined, textHash?: string | null): Check {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return verdict(name, `${path} is missing`, '');
  const bytes = readFileSync(path);
  const matches = sha256(bytes) === fileHash && (textHash === undefined || sha256(bytes.subarray(0, -1)) === textHash);
  return verdict(
    name,
    !matches && `${path} is not, byte for byte, what the round stored`,
    `sha256 ${fileHash?.slice(0, 12)}`,
  );
}

function checkTimeline({ timeline, round }: Receipt): Check {
  const isWhole =
    timeline.every(({ id, revision }, index) => id === round.id && revision === index + 1) &&
    timeline.at(-1)?.step === round.step &&
    timeline.at(-1)?.state === round.state;
  return verdict(
    'timeline',
    !isWhole && 'it has a gap, or does not end where the round did',
    `${timeline.length} steps, ending ${round.step}`,
  );
}

/** Checks that between any two sends there is proof that the first did not land, or a person's `resend`. */
function checkSentOnce({ timeline }: Receipt): Check {
  const sends = timeline.filter(
    ({ event, step }) =>
      (event === 'latch.armed' && step === 'sending') || event === 'delivery.ruledOut' || event === 'resend',
  );
  const repeated = sends.some(({ event }, index) => event === 'latch.armed' && sends[index - 1]?.event === event);
  return verdict(
    'one send',
    repeated && 'a send was repeated with no proof that the last had failed',
    'no send was repeated without proof',
  );
}

function checkProof({ round, files }: Receipt): Check {
  const isProven = round.proof !== null && round.sent === 'yes' && 'answer.md' in files;
  return verdict(
    'proof',
    round.state === 'captured' && !isProven && 'it is captured, but has no proof or no answer',
    round.proof ?? `none: the round is ${round.state}`,
  );
}

function noReceipt(target: string): SurfError {
  const isPath = target !== basename(target) || existsSync(target);
  return isPath
    ? new SurfError('verification_failed', `There is no receipt.json in ${resolve(target)}.`)
    : new SurfError('unknown_round', `There is no receipt for ${target}. A round has one once it has ended.`, {
        hint: `See: surf status ${target}`,
      });
}

/** Whether a target is `last`, an address or the start of an id. Only such a one needs the engine. */
function isReference(target: string, receipts: string): boolean {
  if (existsSync(target) || existsSync(join(receipts, target))) return false;
  const ids = existsSync(receipts) ? readdirSync(receipts) : [];
  return target === LAST || URL.canParse(target) || ids.some((id) => id.startsWith(target));
}

export const verify: LocalHandler<'verify'> = async (input, { client, signal }) => {
  const { paths } = client;
  const fields = isReference(input.target, paths.receipts) ? [{ field: 'target', refersTo: 'round' as const }] : [];
  const { target } = await client.withIds(input, fields, signal);
  // Only a bare id falls back to the stored receipt: a lost copy must not pass because the stored one is fine.
  const stored = join(paths.receipts, basename(target));
  const places = target === basename(target) ? [resolve(target), stored] : [resolve(target)];
  const folder = places.find((place) => existsSync(join(place, 'receipt.json')));
  if (!folder) throw noReceipt(target);
  const file = join(folder, 'receipt.json');
  const { data: receipt, error: invalid } = receiptView.safeParse(parseJson(decodeText(readFileSync(file), file)));
  if (!receipt) {
    const [{ path, message }] = invalid.issues as [z.core.$ZodIssue];
    const flaw = path.length > 0 ? `${path.join('.')}: ${message}` : 'it is not one JSON object';
    throw new SurfError('verification_failed', `${file} is not a whole receipt (${flaw}).`);
  }

  const { round, files } = receipt;
  const textHashes: Record<string, string | null> = {
    'prompt.md': receipt.prompt_sha256,
    'answer.md': receipt.answer_sha256,
    'partial.md': receipt.answer_sha256,
  };
  const names = new Set([
    'prompt.md',
    ...Object.keys(files),
    ...round.artifacts.map(({ name }) => `artifacts/${name}`),
  ]);
  // A remote client's output is on its own machine, and the host drops its copy.
  const hasOutputHere = round.output && round.output !== '/dev/null' && !isWithin(stagingRoot(paths), round.output);
  const checks = [
    ...[...names].map((name) => checkFile(name, receiptFilePath(folder, name), files[name], textHashes[name])),
    ...(folder === stored && round.state === 'captured' && hasOutputHere
      ? [checkFile('output', round.output!, files[VALUE_FILE] ?? files['answer.md'])]
      : []),
    checkTimeline(receipt),
    checkSentOnce(receipt),
    checkProof(receipt),
  ];
  const failed = checks.filter(({ ok }) => !ok).map(({ name }) => name);
  const repairs = [
    ...(failed.includes('output') ? [`--output ${shellQuote(round.output!)}`] : []),
    ...(failed.some((name) => name !== 'output') ? [`--output-dir ${shellQuote(folder)}`] : []),
  ];
  const error = failure('verification_failed', `Round ${round.id} fails on: ${failed.join(', ')}.`, {
    details: { id: round.id },
    hint: `Write the files again: surf result ${round.id} ${repairs.join(' ')}`,
  });
  return { id: round.id, checks, ...(failed.length > 0 && { error }) };
};
