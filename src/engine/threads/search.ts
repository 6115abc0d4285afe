import type { Filter } from '../../contract/rounds/fields.ts';
import type { Query } from '../../store/search-index.ts';
import { providerNamed } from '../../providers/index.ts';
import { startOf } from '../rounds/select.ts';
import type { Call } from '../services.ts';

/** A caller who has waited this long for the index is told why. */
const SLOW_MS = 3000;

type Listing = Query['criteria'] & Pick<Filter, 'since'> & { limit: number; before?: string | undefined };

/** Asks the index for a page. */
export async function askIndex<Page>(
  { store, warn }: Pick<Call, 'store' | 'warn'>,
  { since, limit, before, state, provider, profile, label, code, panel }: Listing,
  ask: (query: Query) => Promise<Page>,
): Promise<Page> {
  const criteria = { state, provider: provider && providerNamed(provider).name, profile, label, code, panel };
  const query = { criteria, since: await startOf(store, since), limit, cursor: before };
  const timer = setTimeout(() => warn('The search index is being built. Later searches will be quick.'), SLOW_MS);
  return ask(query).finally(() => clearTimeout(timer));
}
