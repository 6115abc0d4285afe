import type { Round, RoundRequest } from '../../../machines/round/record.ts';
import { withSentinel } from '../../../machines/round/sentinel.ts';
import { writeFileSet, type EachFile, type FileSet } from '../../base/files.ts';
import { Lanes } from '../../base/lanes.ts';
import { readProgressSamples } from '../../store/progress.ts';
import { readJournal } from '../../store/journal.ts';
import { loadRound, readText } from '../../store/records.ts';
import { formatOf } from '../file-formats.ts';
import type { Services } from '../services.ts';
import { viewRound } from '../rounds/view.ts';

type FileRequest = NonNullable<RoundRequest['files']>;

async function render(services: Services, round: Round, wanted: FileRequest): Promise<FileSet> {
  const { store } = services;
  const [view, prompt, timeline, samples] = await Promise.all([
    viewRound(store, round),
    readText(store, round.id, 'prompt'),
    readJournal(store, round.id),
    readProgressSamples(store, round.id),
  ]);
  const message = prompt && withSentinel(prompt, round.request.sentinel);
  return formatOf(services, wanted)({ round, view, message, timeline, samples });
}

const writings = new Lanes();

/**
 * Brings up to date the files that a round keeps in another tool's format. One round's writes take turns, and a write
 * is repeated if the round changed meanwhile, so that the files never end at an older state.
 */
export function writeFormatted(
  services: Services,
  id: string,
  instead?: FileRequest,
  each?: EachFile,
): Promise<string[]> {
  async function write(): Promise<string[]> {
    for (let loaded = await loadRound(services.store, id); ;) {
      const { round, revision } = loaded;
      const own = round.request.files;
      const wanted =
        instead && own?.format === instead.format
          ? { ...own, options: { ...own.options, ...instead.options } }
          : (instead ?? own);
      const written = wanted ? await writeFileSet(await render(services, round, wanted), id, each) : [];
      loaded = await loadRound(services.store, id);
      if (loaded.revision === revision) return written;
    }
  }
  return writings.run(id, 'write', undefined, write);
}
