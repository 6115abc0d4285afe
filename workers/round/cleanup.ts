import type { Problem } from '../../machines/round/problems.ts';
import { withTimeout } from '../../src/base/time.ts';
import { hasLeftItsPage, saveUserDraft } from './named-tab.ts';
import { redactEvidence, redactUrl } from '../../src/base/secrets/redact.ts';
import type { EffectContext } from './effect-context.ts';

const EVIDENCE_TIMEOUT_MS = 5000;
const MAX_EXTRACT_CHARS = 20_000;

async function savePage(context: EffectContext): Promise<void> {
  await context.keepEvidence('page.html', Buffer.from(await context.tab.script('savedPage', true)));
}

/** Saves a page on which a selector missed, so that an override can be tried on it later. A failure is ignored. */
export function keepChangedPage(context: EffectContext): Promise<void> {
  return withTimeout(EVIDENCE_TIMEOUT_MS, 'Saving the page', savePage(context)).catch(() => {});
}

async function saveEvidence(context: EffectContext): Promise<void> {
  const { tab, provider } = context;
  const text = await tab.script('pageText');
  const extract = `${redactUrl(tab.page.url().replace(/[?#].*/, ''))}\n\n${redactEvidence(text).slice(-MAX_EXTRACT_CHARS)}\n`;
  await context.keepEvidence('page.txt', Buffer.from(extract));
  const page = await tab.playwright();
  if (!page) return savePage(context);
  const mask = [page.locator(`${provider.page.private}, input`), page.getByText(/\S@\S+\.\w/)];
  await context.keepEvidence('screenshot.png', await page.screenshot({ mask, maskColor: '#888', caret: 'initial' }));
  await savePage(context);
}

/** Gives the page back to the user once delivery is settled. If this call is lost with the tab, the latch lapses. */
export function releaseLatch(context: EffectContext): void {
  context.unblockSends?.();
  context.unblockSends = undefined;
  context.tab.script('release').catch(() => {});
}

/** Whether a load has failed in a tab that an earlier round had, which still shows that round's conversation. */
function showsEarlierRound({ tab, provider, round }: EffectContext, { code }: Problem): boolean {
  const shown = provider.conversationAt(new URL(tab.page.url()));
  return code === 'site_unreachable' && !!shown && shown.id !== round.conversation?.id;
}

/** Cleans up before a page is left: saves evidence of the problem, if any, then removes our draft and the latch. */
export async function cleanUpPage(context: EffectContext, problem?: Problem): Promise<void> {
  const { tab } = context;
  // The wrong tab shows something of the user's, which must not be saved.
  if (!tab.showsSite || problem?.code === 'tab_mismatch') return;
  // The round's outcome does not depend on whether its evidence could be saved.
  if (problem && !hasLeftItsPage(context) && !showsEarlierRound(context, problem))
    await withTimeout(EVIDENCE_TIMEOUT_MS, 'Saving evidence', saveEvidence(context)).catch(() => {});
  await saveUserDraft(context, await tab.script('withdrawDraft'));
  releaseLatch(context);
}
