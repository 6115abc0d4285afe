import type { Problem } from '../../machines/round/problems.ts';
import { within } from '../../src/home/time.ts';
import { hasStrayed, keepTheirWords } from './opening/named-tab.ts';
import { redactEvidence, redactUrl } from '../../src/contract/redact.ts';
import type { Scene } from './scene.ts';

const EVIDENCE_TIMEOUT_MS = 5000;
const MAX_EXTRACT_CHARS = 20_000;

async function savePage(scene: Scene): Promise<void> {
  await scene.keepEvidence('page.html', Buffer.from(await scene.tab.agent('savedPage', true)));
}

/** For trying an override on, later. A round does not depend on it. */
export function keepChangedPage(scene: Scene): Promise<void> {
  return within(EVIDENCE_TIMEOUT_MS, 'Saving the page', savePage(scene)).catch(() => {});
}

async function saveEvidence(scene: Scene): Promise<void> {
  const { tab, provider } = scene;
  const { page } = tab;
  const text = await tab.agent('pageText');
  const extract = `${redactUrl(page.url().replace(/[?#].*/, ''))}\n\n${redactEvidence(text).slice(-MAX_EXTRACT_CHARS)}\n`;
  await scene.keepEvidence('page.txt', Buffer.from(extract));
  const mask = [page.locator(`${provider.page.private}, input`), page.getByText(/\S@\S+\.\w/)];
  await scene.keepEvidence('screenshot.png', await page.screenshot({ mask, maskColor: '#888', caret: 'initial' }));
  await savePage(scene);
}

/** Once delivery is settled the page is the person's again. If this is lost with the tab, the latch lapses. */
export function liftLatch(scene: Scene): void {
  scene.unguard?.();
  scene.unguard = undefined;
  scene.tab.agent('release').catch(() => {});
}

/** Before we leave a page: evidence of the problem, if any, then no draft of ours and no latch. */
export async function tidy(scene: Scene, problem?: Problem): Promise<void> {
  const { tab } = scene;
  // A tab that turned out to be the wrong one shows something of the person's, which is none of our business.
  if (!tab.page.url().startsWith('http') || problem?.code === 'tab_mismatch') return;
  // A round ends as it must whether or not its picture could be taken.
  if (problem && !hasStrayed(scene))
    await within(EVIDENCE_TIMEOUT_MS, 'Saving evidence', saveEvidence(scene)).catch(() => {});
  await keepTheirWords(scene, await tab.agent('withdrawDraft'));
  liftLatch(scene);
}
