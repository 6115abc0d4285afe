import { resolve } from 'node:path';
import { z } from 'zod';
import { assertWritable } from '../../client/paths.ts';
import { duration, jobId, outputPath, text, toggle } from '../../contract/fields.ts';
import type { RoundView } from '../../contract/rounds/views.ts';
import {
  defineCompatCommand,
  defineRoundCommand,
  report,
  roundTraits,
  type Host,
  type Report,
} from '../compat-command.ts';
import { usageError, vendor } from './question.ts';
import { queueInSession, sendFlags, sessionOf, timeoutMs, withSessionTier } from './send.ts';
import { latestRoundOf, sessionView, throwIfFailed } from './session.ts';
import { defaultTimeoutMs } from './vendors.ts';

const ZIPS = ['*.zip'];

const zipFlags = z.object({
  output_zip: outputPath('Write the zip here; by default code-artifact-CONVERSATION.zip').optional(),
  multi_zip: toggle('Several zips, under their own names'),
  output_dir: outputPath('With --multi-zip, their folder; by default code-artifacts-CONVERSATION', 'DIR').optional(),
});
type ZipFlags = z.output<typeof zipFlags>;

function assertDestination({ output_zip, multi_zip, output_dir }: ZipFlags, host: Host): void {
  if (multi_zip ? output_zip : output_dir)
    throw usageError('--multi-zip goes with --output-dir, and one zip with --output-zip.');
  if (output_zip) assertWritable(output_zip, 'file');
  else assertWritable(output_dir ?? host.folder, 'folder');
}

/** Saves a round's zips. The default names hold the conversation's id, which is known only once the round has ended. */
async function saveZips(sessionId: string, round: Partial<RoundView>, flags: ZipFlags, host: Host): Promise<Report> {
  throwIfFailed(sessionId, round);
  const conversation = round.conversation_url?.split('/').at(-1) ?? round.id;
  const download_dir = flags.multi_zip
    ? (flags.output_dir ?? resolve(host.folder, `code-artifacts-${conversation}`))
    : undefined;
  const output_zip = flags.multi_zip
    ? undefined
    : (flags.output_zip ?? resolve(host.folder, `code-artifact-${conversation}.zip`));
  throwIfFailed(sessionId, await host.wait({ id: round.id!, output_zip, download_dir, match: ZIPS }));
  const zips = round.artifacts!.filter(({ name }) => /\.zip$/i.test(name)).slice(0, output_zip ? 1 : undefined);
  const artifacts = zips.map((zip) => ({ ...zip, savedPath: output_zip ?? resolve(download_dir!, zip.name) }));
  const paths = artifacts.map(({ savedPath }) => savedPath).join('\n');
  return report({ ...sessionView(sessionId, round), artifacts }, paths, { collects: round.id });
}

export const code = defineRoundCommand({
  name: 'web-ai code',
  summary: 'Have a small project built, and save its zip.',
  example: 'surf web-ai code --prompt "Create a Flask hello-world MVP." --output-zip result.zip',
  input: sendFlags.extend(zipFlags.shape),
  phases: {
    async queue(given, host) {
      assertDestination(given, host);
      const flags = await withSessionTier(given, host);
      const { multi_zip, output_zip, output_dir: download_dir } = flags;
      const more = { code: true, multi_zip, output_zip, download_dir };
      return queueInSession(flags, Math.max(timeoutMs(flags), defaultTimeoutMs(flags)), host, more);
    },
    async collect(given, round, host) {
      const flags = await withSessionTier(given, host);
      const sessionId = await sessionOf(flags, round, host);
      host.say(`Session ${sessionId}`);
      const ended = await host.wait({ id: round.id, wait: true, timeout: `${timeoutMs(flags)}ms` });
      return saveZips(sessionId, ended, flags, host);
    },
  },
});

/** The tab of the only open conversation or, if there are several, of the only one in front. */
async function openConversation({ client, signal }: Host): Promise<number> {
  const tabs = await client.call('tab.list', {}, { signal });
  const open = tabs.filter(({ url }) => /^https:\/\/chatgpt\.com\/(g\/[^/]+\/)?c\//.test(url));
  const meant = open.length > 1 ? open.filter(({ active }) => active) : open;
  if (meant.length !== 1) throw usageError(`${open.length} conversations are open: name one with --url or --session.`);
  return meant[0]!.id;
}

export const codeExtract = defineCompatCommand({
  name: 'web-ai code-extract',
  summary: "Save a conversation's zips again; never sends.",
  example: 'surf web-ai code-extract --session ID --output-zip result.zip',
  ...roundTraits.once,
  input: z.strictObject({
    vendor,
    url: text('URL', 'The conversation; by default the one that is open').optional(),
    session: jobId('round', "This session's conversation").optional(),
    timeout: duration('Stop waiting after this long').optional(),
    ...zipFlags.shape,
  }),
  async run(flags, host) {
    assertDestination(flags, host);
    if (flags.url && flags.session) throw usageError('Give --url or --session, not both.');
    const latest = flags.session ? await latestRoundOf(flags.session, host) : undefined;
    const url = flags.url ?? latest?.conversation_url;
    if (url === null) throw usageError(`Session ${flags.session} has no conversation.`);
    const target = url ? { url, profile: latest?.profile } : { tab_id: await openConversation(host) };
    const { id } = await host.client.call('download', { ...target, match: ZIPS }, { signal: host.signal });
    return saveZips(flags.session ?? id, await host.wait({ id, wait: true, timeout: flags.timeout }), flags, host);
  },
});
