import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative } from 'node:path';
import { z } from 'zod';
import { failure, SurfError } from '../../base/errors.ts';
import { readValidated } from '../../base/json-file.ts';
import { duration, outputPath, toggle } from '../../contract/fields.ts';
import { sentinel } from '../../contract/rounds/fields.ts';
import { defineCompatCommand, report, roundTraits } from '../compat-command.ts';
import { timeoutMsOf } from './conclusion.ts';
import { runExtract } from './extract.ts';
import { pathsFor } from './options.ts';
import { siteOf } from './site-names.ts';

const INFLIGHT = 'webgpt_inflight.json';
const optionalText = z.string().min(1).nullish();

/** The in-flight marker or the receipt, as surf or WebGPT itself wrote it. */
const markerSchema = z
  .object({
    round_id: optionalText,
    sentinel: sentinel('').nullable(),
    provider: z.string().default('chatgpt'),
    sent: optionalText,
    submitted_to_chatgpt: z.boolean().optional(),
    requested_tab_id: z.union([z.int(), z.string().regex(/^\d{0,15}$/)]).nullish(),
    output: optionalText,
    raw_output: optionalText,
    meta_output: optionalText,
    receipt_output: optionalText,
    submitted_output: optionalText,
  })
  .refine((marker) => (marker.sent ?? marker.submitted_to_chatgpt) !== undefined, {
    path: ['submitted_to_chatgpt'],
    error: 'expected true or false',
  });
type Marker = z.infer<typeof markerSchema>;

function markerIn(folder: string): { file: string; marker: Marker } {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new SurfError('input_unreadable', `${folder} is not a folder.`);
  const names = readdirSync(folder);
  const found = names.includes(INFLIGHT) ? [INFLIGHT] : names.filter((name) => name.endsWith('.receipt.json'));
  const file = join(folder, found[0] ?? INFLIGHT);
  const marker = found.length === 1 ? readValidated(file, markerSchema) : undefined;
  if (marker) return { file, marker };
  const what =
    found.length > 1 ? `no ${INFLIGHT}, and several receipts: ${found.join(', ')}` : `no ${INFLIGHT} and no receipt`;
  throw new SurfError('file_damaged', `NEEDS_ATTENTION: missing_webgpt_transport_artifacts. ${folder} has ${what}.`, {
    hint: "With the sentinel from the round's submitted prompt, run: surf webgpt.extract",
  });
}

/** The marker's paths, moved into `folder`: it may have been copied, and a relative path's start is not known. */
function pathsIn(folder: string, marker: Marker) {
  const origin = dirname(marker.meta_output ?? marker.output ?? '.');
  const here = (file: string | null | undefined): string | undefined => {
    if (!file) return undefined;
    const within = isAbsolute(file) === isAbsolute(origin) ? relative(origin, file) : '..';
    if (!within.startsWith('..')) return join(folder, within);
    return isAbsolute(file) ? file : join(folder, basename(file));
  };
  return pathsFor({
    output: here(marker.output) ?? join(folder, 'response.md'),
    raw_output: here(marker.raw_output),
    meta_output: here(marker.meta_output),
    receipt_output: here(marker.receipt_output),
    submitted_output: here(marker.submitted_output),
  });
}

export const recover = defineCompatCommand({
  name: 'webgpt.recover',
  summary: 'Say how far the round in a folder got or, with --finalize, complete its files; never sends.',
  example: 'surf webgpt.recover --artifact-dir round-1 --finalize',
  ...roundTraits.once,
  input: z.strictObject({
    artifact_dir: outputPath("The folder that has the round's meta, or was to", 'DIR'),
    finalize: toggle('Wait for the answer, and write the files'),
    timeout: duration('Stop waiting after this long; by default SURF_WEBGPT_TIMEOUT, or 2400 s').optional(),
  }),
  async run({ artifact_dir: folder, finalize, timeout }, host) {
    const { file, marker } = markerIn(folder);
    const paths = pathsIn(folder, marker);
    const meta = readValidated(paths.meta, z.looseObject({ sentinel: optionalText, proof_status: optionalText }));
    const isProven = meta?.sentinel === marker.sentinel && meta.proof_status === 'response_proven';
    const isComplete = isProven && existsSync(paths.raw) && existsSync(paths.output);
    const { provider } = marker;
    const wasTaken = marker.submitted_to_chatgpt ?? marker.sent === 'yes';
    // Our own round may have been sent since its marker was written, which the store knows.
    const mayBeSent = marker.sentinel !== null && (wasTaken || !!marker.round_id);
    const state = isComplete ? 'completed' : wasTaken ? `submitted_to_${siteOf(provider)}` : 'prepared_prompt';
    const findings = {
      ...marker,
      state,
      marker: file,
      proof_status: meta?.sentinel === marker.sentinel ? meta.proof_status : null,
    };

    if (isComplete && finalize) return report(meta, `response_proven: ${paths.output}`);
    if (!finalize) {
      const next =
        !isComplete && mayBeSent ? `\nComplete its files: surf webgpt.recover --artifact-dir ${folder} --finalize` : '';
      return report(findings, `${state}: ${marker.sentinel ?? file}${next}`);
    }
    if (!mayBeSent) {
      const hint = 'If the tab shows its message after all, run: surf webgpt.extract';
      return report(findings, '', {
        error: failure('wrong_state', `${file} does not say that the site took the prompt.`, { hint }),
      });
    }
    const tabId = Number(marker.requested_tab_id) || undefined;
    const asked = { sentinel: marker.sentinel!, tab_id: tabId, provider };
    return runExtract(asked, timeoutMsOf(timeout), { ...paths, provider, tabId, replaces: false }, host);
  },
});
