import { cp, mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { duration, outputPath, toggle } from '../../contract/define.ts';
import { messageOf, SurfError } from '../../base/errors.ts';
import { commands } from '../../contract/index.ts';
import { unpackZip } from '../../base/zip.ts';
import { awaitsRound, defineCompatCommand } from '../compat-command.ts';
import { lock } from './sites.ts';

/** By way of an empty folder, since copying, unlike unpacking, writes through no link that `folder` may have. */
async function extract(zip: string, folder: string): Promise<void> {
  const unpacked = await mkdtemp(join(tmpdir(), 'surf-app-'));
  try {
    await unpackZip(await readFile(zip), unpacked);
    await cp(unpacked, folder, { recursive: true });
  } catch (error) {
    throw new SurfError('output_unwritable', `The app cannot be extracted to ${folder}: ${messageOf(error)}`, {
      hint: `Its zip is whole: ${zip}`,
    });
  } finally {
    await rm(unpacked, { recursive: true, force: true });
  }
}

export const aistudioBuild = defineCompatCommand({
  name: 'aistudio.build',
  summary: "Have AI Studio's App Builder make an app, and save its zip in this folder.",
  example: 'surf aistudio.build "crm dashboard" --output ./out',
  ...awaitsRound,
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
  async run({ output, timeout, keep_open: create_tab, lock: _lock, ...asked }, host) {
    const startedAt = Date.now();
    for (const folder of [process.cwd(), output ?? []].flat()) host.assertWritable(folder, 'folder');
    const { id } = await host.dispatch('ask', { ...asked, provider: 'aistudio-build', create_tab });
    host.say(`Round ${id}`);
    const round = await host.wait({ id, wait: true, timeout });
    const zipPath = resolve(`aistudio-app-${id}.zip`);
    const { error } = round.error ? round : await host.wait({ id, output_zip: zipPath });
    if (error) return host.report({ id, error }, '', { error, round });

    if (output) await extract(zipPath, output);
    const built = {
      zipPath,
      extractedPath: output ?? null,
      model: round.picker?.model ?? round.picker?.label ?? null,
      buildDuration: Math.round((Date.parse(round.ended_at!) - Date.parse(round.accepted_at!)) / 1000),
      tookMs: Date.now() - startedAt,
      id,
    };
    const exit = host.report(built, output ?? zipPath);
    await host.collected(id);
    return exit;
  },
});
