import { join } from 'node:path';
import type { Artifact } from '../../../machines/round/modes.ts';
import type { Round } from '../../../machines/round/record.ts';
import { safeFileName, writeOutput } from '../../base/files.ts';
import type { threadCommands } from '../../contract/threads/index.ts';
import { threadMarkdown } from '../../contract/threads/text.ts';
import type { ThreadView } from '../../contract/threads/views.ts';
import { writeArtifacts } from '../../engine/output/artifacts.ts';
import type { Call, Handler, HandlersOf } from '../../engine/services.ts';
import { resolveReference } from '../../engine/threads/references.ts';
import { askIndex } from '../../engine/threads/search.ts';
import { loadThread, summaryOf, viewThread } from '../../engine/threads/view.ts';

const threads: Handler<'threads'> = async ({ words = [], search = '', ...listing }, call) => {
  const { store } = call;
  const wanted = [search, ...words].join(' ').trim() || undefined;
  const { items, next } = await askIndex(call, listing, (query) => store.home.search.call('threads', wanted, query));
  const listed = items.map(async ({ found, ...outline }) => {
    const summary = await summaryOf(store, outline);
    return summary ? [{ ...summary, match: found && { round_id: found.id, excerpt: found.excerpt } }] : [];
  });
  return { threads: (await Promise.all(listed)).flat(), next };
};

const artifactPathOf = (roundId: string, name: string): string => `artifacts/${roundId}/${safeFileName(name)}`;
const jsonOf = (view: ThreadView): string => JSON.stringify(view, null, 2);

async function writeFolder(call: Call, view: ThreadView, rounds: Round[], folder: string): Promise<void> {
  for (const { id, answer } of rounds) {
    const placed = (one: Artifact): [string, Artifact] => [join(folder, artifactPathOf(id, one.name)), one];
    for (const { name } of await writeArtifacts(call, id, answer?.artifacts?.map(placed) ?? []))
      call.warn(`This machine has no whole copy of ${name}, from round ${id}.`);
  }
  await writeOutput(join(folder, 'thread.json'), undefined, jsonOf(view));
  await writeOutput(join(folder, 'thread.md'), undefined, threadMarkdown(view, artifactPathOf));
}

const thread: Handler<'thread'> = async ({ id, last, format, output, output_dir }, call) => {
  const rounds = await loadThread(call.store, id);
  const view = await viewThread(call.store, rounds, last);
  const isJson = format ? format === 'json' : /\.json$/i.test(output ?? '');
  if (output) await writeOutput(output, undefined, isJson ? jsonOf(view) : threadMarkdown(view));
  const shown = new Set(view.turns.flatMap(({ answers }) => answers.map((answer) => answer.id)));
  const exported = last ? rounds.filter((round) => shown.has(round.id)) : rounds;
  if (output_dir) await writeFolder(call, view, exported, output_dir);
  return view;
};

const resolve: Handler<'resolve'> = async ({ reference, wanted }, call) => ({
  id: await resolveReference(call, reference, wanted),
});

export const threadHandlers: HandlersOf<typeof threadCommands> = { threads, thread, resolve };
