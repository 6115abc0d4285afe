import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { nonceOf, withSentinel } from '../../../machines/round/sentinel.ts';
import { SurfError } from '../../base/errors.ts';
import { writeAtomically } from '../../base/files.ts';
import { redactEvidence } from '../../base/secrets/redact.ts';
import { injectChatScript } from '../../browser/hub/chat-script.ts';
import { build } from '../../contract/protocol.ts';
import { onlyProfile } from '../../engine/profile-choice.ts';
import { newSentinel } from '../../engine/rounds/plan.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { pollPage } from '../../engine/sites/background-tab.ts';
import { providerNamed } from '../../providers/index.ts';
import type { Provider } from '../../providers/provider.ts';

/** What a page is likeliest to draw differently from its source: JSON, a table and a formula. */
const SAMPLE = '{"file": "src/__init__.py"}\n\n|left|right|\n|-|-|\n|one|two|\n\n$x^2$';
const PROMPT = `Repeat the following exactly, with no code fence and no other words:\n\n${SAMPLE}`;
const [DEADLINE, WAIT] = ['3m', '5m'];
/** Labels by which the fallback knows a control, on any site. */
const CONTROL_WORDS = 'copy send stop retry regenerate edit share like dislike good bad response message thinking';

/** The round's page, with only our own words and those in the site's selectors left. Null if its tab has gone. */
async function pageIn(
  call: Call,
  tabId: number | undefined,
  { page }: Provider,
  nonce: string,
  ourTexts: string[],
): Promise<string | null> {
  const tab = tabId === undefined ? undefined : await call.hub.tabs.find(tabId);
  if (!tab) return null;
  const script = await injectChatScript(tab.link, tab.targetId, { page, nonce }, call.settings.pageSeconds * 1000);
  // A stream ends before the page has drawn its last words.
  await pollPage(
    call,
    1 / 6,
    () => script('look'),
    ({ turn }) => turn?.hasActions && !turn.generating,
  );
  return script('pageWithOnly', [...ourTexts, JSON.stringify(page), CONTROL_WORDS].join(' '));
}

export const recordSite: Handler<'record-site'> = async ({ provider: name, profile: named }, call) => {
  const provider = providerNamed(name);
  const profile = await onlyProfile(call, named);
  const sentinel = newSentinel(Date.now());
  using inspection = call.hub.inspections.begin(nonceOf(sentinel));
  const { id } = await call.run('ask', {
    prompt: PROMPT,
    provider: name,
    profile,
    sentinel,
    deadline: DEADLINE,
    label: 'doctor',
  });
  const round = await call.run('result', { id, wait: true, timeout: WAIT });
  if (round.sent === 'no' && round.error) {
    // Sent later, it would be a prompt that nobody records.
    if (!round.ended_at) await call.run('cancel', { id });
    throw new SurfError(round.error.code, `Nothing was sent, so there is no report. ${round.error.message}`, {
      hint: `See what the page shows: surf doctor --provider ${name}`,
    });
  }

  const [{ scrubTraffic }, { reportText }, { replayChecks }] = await Promise.all([
    import('../../providers/report/scrub.ts'),
    import('../../providers/report/file.ts'),
    import('../../providers/report/checks.ts'),
  ]);
  const said = redactEvidence(round.response ?? round.partial_response ?? '');
  const ourTexts = [withSentinel(PROMPT, sentinel), SAMPLE + sentinel, said + sentinel];
  const page = await pageIn(call, inspection.tabId, provider, nonceOf(sentinel), ourTexts).catch(() => null);
  inspection.ended.abort();
  const report = {
    surf: build.version,
    provider: name,
    sentinel,
    round: {
      answer: round.response === undefined ? null : said,
      capture: round.capture,
      error: round.error?.code ?? null,
    },
    page,
    traffic: await scrubTraffic({ provider, sentinel, ourTexts }, inspection.events),
  };
  const file = join(call.paths.reports, `${name}-${id}.json`);
  await mkdir(call.paths.reports, { recursive: true, mode: 0o700 });
  await writeAtomically(file, reportText(report), 0o600);

  const { error } = round;
  const asked = error
    ? { name: 'ask', ok: false, detail: `Round ${id}: [${error.code}] ${error.message}`, fix: error.hint }
    : { name: 'ask', ok: true, detail: `Round ${id} has its answer.` };
  return { checks: [asked, ...replayChecks(provider, report)], report: file };
};
