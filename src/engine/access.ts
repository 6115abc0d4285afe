import type { RoundRequest } from '../../machines/round/record.ts';
import { failureOf } from '../base/errors.ts';
import { needsOfAddress, type Need } from '../contract/needs.ts';
import { assertNeedsMet, policiesOf, type Asker } from '../home/access/index.ts';
import { providerNamed } from '../providers/index.ts';
import type { Call } from './services.ts';

type Asking = Pick<Call, 'caller' | 'paths'>;

/** A dashboard or a queue board, whose page and address hold a token that may allow more than the caller's. */
const DASHBOARD = /^http:\/\/(127\.0\.0\.1|localhost|\[::1\]):\d+\/(\?token=|queues\/)/;

export const askerIn = ({ caller, paths }: Asking): Asker => ({ ...caller, home: paths.home });

export const allowsUploads = async (call: Asking): Promise<boolean> =>
  (await policiesOf(askerIn(call))).every(({ allowUploads }) => allowUploads);

function needsOfPage(url: string): Need[] {
  const by = 'The page';
  return DASHBOARD.test(url)
    ? [{ reach: 'host', by: "The dashboard's tab", isChange: false }]
    : needsOfAddress(url, by);
}

/** Refuses to open a page, or to read or drive a tab that shows it, if the caller may not go there. */
export const assertMayVisit = (call: Asking, url: string): Promise<void> =>
  assertNeedsMet(askerIn(call), () => needsOfPage(url));

/** A tab as the caller may see it in a list. One that is closed to the caller has only its origin, and no title. */
export const asVisible = <Tab extends { url: string; title: string }>(call: Asking, tab: Tab): Promise<Tab> =>
  assertMayVisit(call, tab.url).then(
    () => tab,
    (error: unknown) => {
      if (!['out_of_scope', 'policy_denied'].includes(failureOf(error).code)) throw error;
      const { protocol, host } = new URL(tab.url);
      return { ...tab, url: `${protocol}//${host}/`, title: '' };
    },
  );

/** Refuses to queue a round, or to queue it again, if its site or its judge's is closed to the caller, or its files are. */
export const assertMaySend = (
  call: Asking,
  request: Pick<RoundRequest, 'provider' | 'url' | 'panel' | 'attachments'>,
) =>
  assertNeedsMet(askerIn(call), () => [
    ...[request, request.panel?.judge ?? []]
      .flat()
      .flatMap(({ provider, url }) => needsOfPage(url ?? providerNamed(provider).newChatUrl)),
    ...request.attachments.map((): Need => ({ reach: 'uploads', by: 'An attachment', isChange: true })),
  ]);
