import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import { matches } from '../../../machines/round/modes.ts';
import { failureOf, misuse, SurfError } from '../../base/errors.ts';
import { sha256 } from '../../base/files.ts';
import { duration, inputPath, outputPath, repeated, text } from '../../contract/fields.ts';
import type { RoundView } from '../../contract/rounds/views.ts';
import { defineCompatCommand, delegate, roundTraits, type Host } from '../compat-command.ts';
import type { GivenOptions, Options } from './options.ts';
import { openTabFlags, openTabOf } from './target.ts';
import { runVerification } from './verification.ts';

export const downloadFlags = z.object({
  auto_download: repeated(
    'PATTERN',
    'Save the matching file beside the output; if there is none, ask for it once',
  ).optional(),
  require_attachment: repeated('PATTERN', 'Fail unless the answer has a matching file, and ask for nothing').optional(),
  verify_cmd: text('COMMAND', 'Run this where the downloaded zips are unpacked; auto finds one in --repo')
    .meta({ notInStep: 'runsShell' })
    .optional(),
  repo: inputPath('Unpack the zips over a temporary copy of this folder, and verify that', 'DIR')
    .meta({ notInStep: 'runsShell' })
    .optional(),
});
type Flags = z.output<typeof downloadFlags>;

/** The meta's options for downloads, as they stand before the downloads are made. They stay so if the command dies. */
export function downloadOptions({
  auto_download = [],
  require_attachment = [],
  verify_cmd,
  repo,
}: Flags): Partial<GivenOptions> {
  const verifies = verify_cmd ?? repo;
  if (verifies && auto_download.length === 0)
    throw misuse('webgpt.submit', '--verify-cmd and --repo go with --auto-download.');
  if (repo && !statSync(repo, { throwIfNoEntry: false })?.isDirectory())
    throw new SurfError('input_unreadable', `--repo: ${repo} is not a folder.`);
  const reason = 'Only the command that submitted the prompt runs it, once it has the download.';
  return {
    requiredFiles: require_attachment,
    wantedFiles: auto_download,
    verification: verifies ? { command: verify_cmd ?? 'auto', ran: false, reason } : null,
  };
}

type Round = Partial<RoundView>;
const filesFor = ({ artifacts = [] }: Round, pattern: string) => artifacts.filter((one) => matches(pattern, one));

/** Whether a download would overwrite a file that the caller did not name exactly. The page chooses the name. */
const wouldOverwrite = ({ path: file, sha256: hash }: { path: string; sha256: string }, pattern: string): boolean =>
  basename(file) !== pattern && existsSync(file) && !(statSync(file).isFile() && sha256(readFileSync(file)) === hash);

/** Asks the site for missing files. The key comes from the round's id, so a repeated command does not ask twice. */
async function askForFiles(id: string, patterns: string[], timeout: string, host: Host): Promise<Round> {
  const prompt = `Your answer has no file that I can download for: ${patterns.join(', ')}. Make it in /mnt/data now, and give its download link.`;
  host.say(`The answer has no file for ${patterns.join(', ')}, so it is being asked for.`);
  try {
    const followUp = await host.client.call(
      'follow',
      { id, prompt, key: `${id}-files`, deadline: timeout },
      { signal: host.signal },
    );
    return await host.wait({ id: followUp.id, wait: true, timeout });
  } catch (error) {
    if (host.signal.aborted) throw error;
    host.say(`Warning: ${failureOf(error).message}`);
    return {};
  }
}

/** Saves what `--auto-download` names and verifies it. Returns what the meta is to say of both. */
export async function saveAndVerifyDownloads(
  round: Round,
  flags: Flags,
  given: GivenOptions,
  host: Host,
): Promise<Partial<GivenOptions>> {
  const patterns = flags.auto_download ?? [];
  const lacksRequired = flags.require_attachment?.some((pattern) => filesFor(round, pattern).length === 0);
  if (round.state !== 'captured' || patterns.length === 0 || lacksRequired) return {};
  const missing = patterns.filter((pattern) => filesFor(round, pattern).length === 0);
  const followUp = missing.length > 0 ? await askForFiles(round.id!, missing, `${given.timeoutSeconds}s`, host) : {};

  const folder = dirname(given.output);
  const downloads: NonNullable<Options['downloads']> = [];
  for (const pattern of patterns) {
    const source = missing.includes(pattern) ? followUp : round;
    const files = filesFor(source, pattern).map((one) => ({
      path: join(folder, one.name),
      bytes: one.bytes,
      sha256: one.sha256,
    }));
    const clash = files.find((file) => Object.values(given).includes(file.path) || wouldOverwrite(file, pattern));
    if (clash)
      host.say(
        `Warning: the download would replace ${clash.path}, and was not saved. See: surf result ${source.id} --output-dir DIR`,
      );
    if (clash || files.length === 0) continue;
    const { error } = await host.wait({ id: source.id!, download_dir: folder, match: [pattern] });
    if (error) host.say(`Warning: ${error.message}`);
    else downloads.push(...files.map((file) => ({ pattern, round_id: source.id!, ...file })));
  }
  const isWhole = patterns.every((pattern) => downloads.some((one) => one.pattern === pattern));
  if (!given.verification || !isWhole) return { downloads };
  const zips = [...new Set(downloads.map((one) => one.path))].filter((file) => /\.zip$/i.test(file));
  const job = { zips, command: given.verification.command, repo: flags.repo, log: `${given.output}.verify.log` };
  return { downloads, verification: await runVerification(job, host.signal) };
}

export const download = defineCompatCommand({
  name: 'webgpt.download',
  summary: "Fetch a file that a ChatGPT tab's conversation links to; never sends.",
  example: 'surf webgpt.download --match solution.zip --tab-id 837355486 --output round-1/solution.zip',
  ...roundTraits.once,
  input: z.strictObject({
    match: text('PATTERN', "Part of the file's name, or of its link's text"),
    output: outputPath('Write the file here').optional(),
    output_dir: outputPath('Write it to this folder, under its own name; by default the current one', 'DIR').optional(),
    timeout: duration('Stop waiting after this long').default(60),
    ...openTabFlags,
  }),
  run: ({ match, output, output_dir, timeout, ...tab }) =>
    delegate('download', { match: [match], output, output_dir, timeout, ...openTabOf(tab) }),
});
