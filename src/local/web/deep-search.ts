import { failureOf, type Failure } from '../../base/errors.ts';
import { enqueue } from '../../client/enqueue.ts';
import { prepare } from '../../client/prepare.ts';
import { awaitJob } from '../../client/wait.ts';
import type { ParsedInputOf } from '../../contract/index.ts';
import type { Plan, Search } from '../../contract/web/search-views.ts';
import { useSitesOf } from '../../engine/sites/abilities.ts';
import { providerNamed } from '../../providers/index.ts';
import type { Provider } from '../../providers/provider.ts';
import { citationsIn } from '../../web/search/cited-claims.ts';
import type { SearchCall } from './research.ts';

const DEFAULT_VENDOR = 'grok';

interface DeepAnswer {
  deep: NonNullable<Search['deep']>;
  /** The pages that the answer cites. */
  rows: { url: string; title: string }[];
  error?: Failure;
}

export function vendorNamed(name: string | undefined, { client }: SearchCall): Provider {
  useSitesOf(client.paths);
  return providerNamed(name ?? DEFAULT_VENDOR);
}

/** It depends on the query alone, and not on what was fetched, so that a search that is run again finds its round. */
const promptFor = ({ problem }: Plan): string =>
  `Search the web for this:\n\n${problem}\n\n` +
  'Answer briefly, in the language of the query. Put the full address of the original page beside each fact, and ' +
  'say what you could not find.';

/** Asks a site in one durable round, or attaches to the round that has asked it already. */
export async function askVendor(
  vendor: Provider,
  plan: Plan,
  { profile, timeout, key }: ParsedInputOf<'web.search'>,
  { client, signal, update }: SearchCall,
): Promise<DeepAnswer> {
  const caller = { client, signal, folder: process.cwd() };
  const web_search = vendor.abilities.includes('search') || undefined;
  const unanswered = (error: Failure, roundId: string | null): DeepAnswer => ({
    deep: { vendor: vendor.name, text: null, error: error.message, roundId },
    rows: [],
    error,
  });
  let id: string | undefined;
  try {
    const asked = await prepare({ prompt: promptFor(plan), provider: vendor.name, profile, web_search, key }, caller);
    const queued = await enqueue('ask', asked, caller);
    id = queued.id;
    update({
      note: queued.attached
        ? `Attached to round ${id}, which asked ${vendor.title} the same. No other prompt is sent.`
        : `Round ${id} sends one prompt to ${vendor.title}.`,
    });
    // A step waits for a person, as an `ask` step does.
    const round = await awaitJob('result', { id, wait: true, timeout, patient: key !== undefined }, caller);
    if (round.error?.code === 'not_finished' || round.error?.code === 'interrupted')
      return unanswered(
        { ...round.error, hint: 'Run the same search again: it finds this round, and sends nothing.' },
        id,
      );
    if (round.error) return unanswered(round.error, id);
    // A step's key finds the round again. Any other caller marks it once the answer has been shown.
    if (key) await client.markCollected(id);
    const { response: text = '', citations } = round;
    const titles = new Map(citations?.map(({ url, title }) => [url, title]));
    const rows = citationsIn({ text, citations }).urls.map((url) => ({ url, title: titles.get(url) ?? '' }));
    return { deep: { vendor: vendor.name, text, error: null, roundId: id }, rows };
  } catch (error) {
    return unanswered(failureOf(error), id ?? null);
  }
}
