import type { Problem } from '../../machines/round/problems.ts';
import { within } from '../../src/base/time.ts';
import { hasLeftItsPage, saveUserDraft } from './named-tab.ts';
import { redactEvidence, redactUrl } from '../../src/base/secrets/redact.ts';
import type { EffectContext } from './effect-context.ts';

const EVIDENCE_TIMEOUT_MS = 5000;
const MAX_EXTRACT_CHARS = 20_000;

async function savePage(context: EffectContext): Promise<void> {
  await context.keepEvidence('page.html', Buffer.from(await context.tab.script('savedPage', true)));
}

/** For trying an override on, later. A round does not depend on it. */
export function keepChangedPage(context: EffectContext): Promise<void> {
  return within(EVIDENCE_TIMEOUT_MS, 'Saving the page', savePage(context)).catch(() => {});
}

async function saveEvidence(context: EffectContext): Promise<void> {
  const { tab, provider } = context;
  const { page } = tab;
  const text = await tab.script('pageText');
  const extract = `${redactUrl(page.url().replace(/[?#].*/, ''))}\n\n${redactEvidence(text).slice(-MAX_EXTRACT_CHARS)}\n`;
  await context.keepEvidence('page.txt', Buffer.from(extract));
  const mask = [page.locator(`${provider.page.private}, input`), page.getByText(/\S@\S+\.\w/)];
  await context.keepEvidence('screenshot.png', await page.screenshot({ mask, maskColor: '#888', caret: 'initial' }));
  await savePage(context);
}

/** Once delivery is settled the page is the person's again. If this is lost with the tab, the latch lapses. */
export function releaseLatch(context: EffectContext): void {
  context.unblockSends?.();
  context.unblockSends = undefined;
  context.tab.script('release').catch(() => {});
}

/** Before we leave a page: evidence of the problem, if any, then no draft of ours and no latch. */
export async function cleanUpPage(context: EffectContext, problem?: Problem): Promise<void> {
  const { tab } = context;
  // A tab that turned out to be the wrong one shows something of the person's, which is none of our business.
  if (!tab.page.url().startsWith('http') || problem?.code === 'tab_mismatch') return;
  // A round ends as it must whether or not its picture could be taken.
  if (problem && !hasLeftItsPage(context))
    await within(EVIDENCE_TIMEOUT_MS, 'Saving evidence', saveEvidence(context)).catch(() => {});
  await saveUserDraft(context, await tab.script('withdrawDraft'));
  releaseLatch(context);
}
