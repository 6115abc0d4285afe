import { cp, mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { messageOf, SurfError } from '../../base/errors.ts';
import { unpackZip } from '../../base/zip.ts';
import { assertWritable } from '../../client/paths.ts';
import { duration, outputPath, toggle } from '../../contract/fields.ts';
import { commands } from '../../contract/index.ts';
import { defineRoundCommand, queueRound, report } from '../compat-command.ts';
import { lock } from './sites.ts';

/** Extracts by way of an empty folder, since copying, unlike unpacking, writes through no link in `folder`. */
async function extract(zip: string, folder: string): Promise<void> {
  const unpacked = await mkdtemp(join(tmpdir(), 'surf-app-'));
  try {
    await unpackZip(await readFile(zip), unpacked);
    await cp(unpacked, folder, { recursive: true });
  } catch (error) {
    throw new SurfError('output_unwritable', `The app cannot be extracted to ${folder}: ${messageOf(error)}`, {
      cause: error,
      hint: `Its zip is whole: ${zip}`,
    });
  } finally {
    await rm(unpacked, { recursive: true, force: true });
  }
}

export const aistudioBuild = defineRoundCommand({
  name: 'aistudio.build',
  summary: "Have AI Studio's App Builder make an app, and save its zip in this folder.",
  example: 'surf aistudio.build "crm dashboard" --output ./out',
  positionals: ['prompt'],
  input: commands.ask.input
    .pick({
      prompt: true,
      input: true,
      stdin: true,
      context_text: true,
      allow_file: true,
      model: true,
      profile: true,
      again: true,
    })
    .extend({
      output: outputPath('Extract the zip to this folder, over any files of the same names', 'DIR').optional(),
      timeout: duration('Stop waiting after this long; the build goes on').default(600),
      keep_open: toggle('Leave the tab open'),
      lock,
    }),
  phases: {
    queue({ output, timeout: _timeout, keep_open: create_tab, lock: _lock, ...asked }, host) {
      for (const folder of [host.folder, output ?? []].flat()) assertWritable(folder, 'folder');
      return queueRound('ask', { ...asked, provider: 'aistudio-build', create_tab }, host);
    },
    async collect({ output, timeout }, { id }, host) {
      const startedAt = Date.now();
      host.say(`Round ${id}`);
      const round = await host.wait({ id, wait: true, timeout });
      const zipPath = resolve(host.folder, `aistudio-app-${id}.zip`);
      const { error } = round.error ? round : await host.wait({ id, output_zip: zipPath });
      if (error) return report({ id, error }, '', { error, round });

      if (output) await extract(zipPath, output);
      const built = {
        zipPath,
        extractedPath: output ?? null,
        model: round.picker?.model ?? round.picker?.label ?? null,
        buildDuration: Math.round((Date.parse(round.ended_at!) - Date.parse(round.accepted_at!)) / 1000),
        tookMs: Date.now() - startedAt,
        id,
      };
      return report(built, output ?? zipPath, { collects: id });
    },
  },
});
