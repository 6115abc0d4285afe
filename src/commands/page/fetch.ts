import { closeTarget } from '../../browser/links/link.ts';
import { failureOf, SurfError } from '../../base/errors.ts';
import type { Handler } from '../../engine/services.ts';
import { openNewTab } from '../../engine/tabs/open-tabs.ts';
import { findTarget } from '../../engine/tabs/resolve.ts';

const pageFetch: Handler<'page.fetch'> = async ({ keep, ...input }, call) => {
  const address = URL.parse(input.url);
  if (address && !/^https?:$/.test(address.protocol))
    throw new SurfError('bad_usage', 'Only http and https addresses can be fetched.');
  const { tab, tab_id, session, window_id, ...rest } = input;
  const isPinned = (tab_id ?? session ?? window_id) !== undefined || tab?.startsWith('id:');
  if (!address || isPinned) return call.run('tab.fetch', input);

  const matched = await findTarget(call, input).catch((error: unknown) =>
    tab !== undefined && failureOf(error).code === 'tab_gone' ? undefined : Promise.reject(error),
  );
  // The current tab is of no use for another site: the browser would keep the answer from it.
  if (matched && (tab !== undefined || URL.parse(matched.url)?.origin === address.origin))
    return call.run('tab.fetch', { ...rest, tab_id: matched.id });

  const scratch = await openNewTab(call, matched?.profile ?? input.profile);
  try {
    await call.run('go', { tab_id: scratch.id, url: address.origin, timeout: input.timeout });
    return await call.run('tab.fetch', { ...rest, tab_id: scratch.id });
  } finally {
    if (!keep) closeTarget(scratch.link, scratch.targetId).catch(() => {});
  }
};

export const fetchHandlers = { 'page.fetch': pageFetch };
