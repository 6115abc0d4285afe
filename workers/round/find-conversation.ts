import { setTimeout as sleep } from 'node:timers/promises';
import type { Problem } from '../../machines/round/problems.ts';
import type { Conversation } from '../../machines/round/record.ts';
import { nonceOf } from '../../machines/round/sentinel.ts';
import { startUrl, loadPage, loadConversation } from './navigation.ts';
import { waitForSnapshot, pollTab, type EffectContext } from './effect-context.ts';

/** How many recent conversations are searched. Reading many at once brings on the sites' rate limits. */
const RECENT = 8;

export interface Finding {
  conversation?: Conversation;
  /** The problem that prevented the search. */
  problem?: Problem;
}

async function searchConversation(context: EffectContext, conversation: Conversation, ms: number): Promise<Finding> {
  const { snapshot, problem } = await loadConversation(context, conversation, ms);
  if (snapshot?.turn) return { conversation };
  return problem && problem.code !== 'conversation_mismatch' ? { problem } : {};
}

/** Searches the conversations in the sidebar. It skips those in `seen`, and adds those that it opens. */
async function followSidebar(context: EffectContext, seen: Set<string>): Promise<Finding> {
  const { tab, provider, pageMs } = context;
  // The list comes some time after the page.
  const listed = await pollTab(context, pageMs / 6, async () => {
    const found = (await tab.script('recentLinks'))
      .flatMap((link) => URL.parse(link) ?? [])
      .flatMap((url) => provider.conversationAt(url) ?? []);
    return found.length > 0 ? new Map(found.map((one) => [one.id, one])) : undefined;
  });
  for (const conversation of [...(listed?.values() ?? [])].slice(0, RECENT)) {
    if (seen.has(conversation.id)) continue;
    seen.add(conversation.id);
    const { snapshot, problem } = await loadPage(context, conversation.url, (seen) => seen.hasMessages, pageMs / 3);
    if (problem && problem.code !== 'conversation_mismatch') return { problem };
    if (snapshot && (await waitForSnapshot(context, pageMs / 30, ({ turn }) => turn)).turn) return { conversation };
  }
  await loadPage(context, startUrl(context), ({ hasComposer }) => hasComposer);
  return {};
}

/** Looks for this round's message in the account, and leaves the tab on it. Finding nothing proves nothing. */
export async function searchAccount(context: EffectContext): Promise<Finding> {
  const { tab, provider, round, pageMs, signal } = context;
  // There is nowhere to look, and to leave the page would lose whatever it may yet show.
  if (!provider.hasAddresses) return {};
  if (round.conversation) return searchConversation(context, round.conversation, pageMs / 2);

  const { problem } = await loadPage(context, startUrl(context), ({ hasComposer }) => hasComposer);
  if (problem) return { problem };
  const seen = new Set<string>();
  // A new conversation can take a while to reach the list.
  for (const pauseMs of [0, pageMs / 10, pageMs / 2]) {
    await sleep(pauseMs, undefined, { signal });
    const id = await tab.inPage(provider.inPage.findConversation, {
      nonce: nonceOf(round.request.sentinel),
      limit: RECENT,
    });
    const found = id === null ? await followSidebar(context, seen) : {};
    if (found.conversation ?? found.problem) return found;
    const conversation = id && provider.conversationWithId(id);
    if (conversation) return { ...(await searchConversation(context, conversation, pageMs)), conversation };
  }
  return {};
}
