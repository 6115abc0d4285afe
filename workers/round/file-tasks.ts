import { setTimeout as sleep } from 'node:timers/promises';
import type { Effect } from '../../machines/round/events.ts';
import { matches } from '../../machines/round/modes.ts';
import type { StoredFile } from '../../machines/round/stored-files.ts';
import { isSamePlace } from '../../src/providers/place.ts';
import { ArtifactCollector } from './answer/artifacts.ts';
import { finish } from './answer/finish.ts';
import { isBorrowed } from './named-tab.ts';
import { startUrl, loadPage } from './navigation.ts';
import { signInProblem } from './opening/open.ts';
import { apiOf, blocked, pollTab, type Outcome, type EffectContext } from './effect-context.ts';
import { streamToPage, mimeTypeOf } from './opening/upload.ts';

/** Loads the round's page, unless a borrowed tab shows it already, and gives `outcome` if it is usable. */
async function loadThen(context: EffectContext, outcome: Outcome): Promise<Outcome> {
  const url = startUrl(context);
  const isThere = isBorrowed(context) && isSamePlace(context.provider, url, context.tab.page.url());
  const problem =
    (isThere ? null : (await loadPage(context, url, ({ layout }) => layout)).problem) ?? (await signInProblem(context));
  return problem ? { type: 'blocked', problem } : outcome;
}

/** A file task's answer, which is a list of file names. */
const answerOf = (names: string[]) => ({ text: names.join('\n'), proof: 'artifact', capture: 'stored' }) as const;

async function fetchFiles(context: EffectContext): Promise<Outcome> {
  const { provider, round } = context;
  const stored = await provider.products.storedTurn(apiOf(context), round.conversation!.id, null);
  if (!stored) return blocked('download_failed', `${provider.title} does not hand over ${round.conversation!.url}.`);
  const { needsFiles = [], saves } = round.request.modes!;
  // A later answer that names the same path has replaced the file.
  const links = stored.files
    .filter(({ path }, index) => stored.files.findIndex((link) => link.path === path) === index)
    .filter((link) => needsFiles.some((pattern) => matches(pattern, link)));
  const collector = new ArtifactCollector(context);
  await collector.files(saves?.file && !saves.folder ? links.slice(0, 1) : links);
  return finish(context, { ...answerOf(collector.artifacts.map(({ name }) => name)), warnings: [] }, collector);
}

/** Attaches a file as a project's source. False if the page has no known way to add one. */
async function attachAsSource(context: EffectContext, { name, bytes }: StoredFile): Promise<boolean> {
  const { tab, provider, pageMs } = context;
  const { project } = provider.products;
  for (const control of [project.tab, project.add])
    if (!(await pollTab(context, pageMs / 6, async () => (await tab.script('pressLabelled', ...control)) || undefined)))
      return false;
  if (
    !(await pollTab(
      context,
      pageMs / 6,
      async () => (await (await tab.playwright())?.locator(project.input).count()) || undefined,
    ))
  )
    return false;
  return (await tab.script('attachFile', name, mimeTypeOf(name), bytes, project.input)) === 'attached';
}

/** Adds the attachments to a project's sources. Names that are there are skipped, so it is safe to resume. */
async function addSources(context: EffectContext): Promise<Outcome> {
  const { provider, round, pageMs } = context;
  const { project } = provider.products;
  const read = (): Promise<string[] | undefined> =>
    project.sources(apiOf(context), project.idAt(new URL(round.request.url!))!);
  let sources = await read();
  if (!sources)
    return blocked('mode_unavailable', `${provider.title} does not list the sources of ${round.request.url}.`);
  const names = round.request.attachments.map(({ name }) => name);
  const warnings = names
    .filter((name) => sources!.includes(name))
    .map((name) => `The project has a ${name} already, which was left as it is.`);
  for (const file of round.request.attachments.filter(({ name }) => !sources!.includes(name))) {
    const { name } = file;
    const failure = await streamToPage(context, file);
    if (failure) return blocked('upload_failed', `${name} could not be added: ${failure}.`);
    if (!(await attachAsSource(context, file)))
      return blocked('mode_unavailable', "The project's page shows no way that we know to add a source.");
    for (let pauseMs = pageMs / 120; !sources.includes(name); pauseMs *= 2) {
      if (pauseMs > 2 * pageMs) return blocked('upload_failed', `${name} did not appear among the project's sources.`);
      await sleep(pauseMs);
      sources = (await read()) ?? sources;
    }
  }
  return finish(context, { ...answerOf(sources), warnings });
}

/**
 * The effects of a round that only downloads or adds files (`modes.errand`). It starts as one whose message somebody
 * else has sent, so nothing in it can type or send.
 */
export const fileTaskEffects: Partial<Record<Effect, (context: EffectContext) => Promise<Outcome>>> = {
  settle: (context) => loadThen(context, { type: 'delivery.proven' }),
  reopen: (context) => loadThen(context, { type: 'conversation.reopened' }),
  watch: async () => ({ type: 'answer.finished' }),
  capture: (context) => (context.round.request.modes?.errand === 'sources' ? addSources(context) : fetchFiles(context)),
  withdraw: async ({ round }) => ({ type: 'withdrawn', sent: round.sent }),
};
