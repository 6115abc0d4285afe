import type { Problem } from '../../../machines/round/problems.ts';
import type { Answer } from '../../../machines/round/record.ts';
import { beforeSentinel, nonceOf, partialOf, withoutSentinelLine } from '../../../machines/round/sentinel.ts';
import { interceptCopy } from '../../../src/browser/injected/chat/copy.ts';
import {
  NOTHING,
  type AnswerSnapshot,
  type Layout,
  type PageSnapshot,
} from '../../../src/browser/injected/chat/types.ts';
import type { Reading } from '../../../src/providers/wire/types.ts';
import type { Draft } from '../../../src/store/progress.ts';
import { driftCaveat, markdownCaveat } from './caveats.ts';
import { withCitationLinks } from './citations.ts';
import { compareWithTraffic, gatherEvidence, markdownOf, pageAnswer } from './compare.ts';
import { isSilent } from '../network-witness.ts';
import { reloadForStoredAnswer } from './reload-for-stored.ts';
import { finishedAfterMs } from './finish-rule.ts';
import { answerRecord, finish, type FinalText } from './finish.ts';
import type { Outcome, EffectContext } from '../effect-context.ts';
import { hasOnlyStreamedImages, showsApp, showsImages } from './verdict.ts';

const COPY_WAIT_MS = 2000;

const undelimited: Problem = {
  code: 'layout_changed',
  message: 'The sentinel is on the page, but the answer cannot be told from the text around it.',
};

/** An answer's text and where it came from, before it is known how its end was proven. */
type Found = Omit<FinalText, 'proof'>;

async function rebuiltFromPage(context: EffectContext): Promise<Found> {
  const html = await context.tab.script('answerHtml');
  const text = await markdownOf(context, html);
  return { text, capture: 'dom', warnings: markdownCaveat(text, 'dom', html) };
}

async function pressCopy({ tab }: EffectContext, { copyItem: item }: Layout): Promise<string | null> {
  const selector = await tab.script('markCopyButton');
  return selector && tab.inPage(interceptCopy, { selector, item, waitMs: COPY_WAIT_MS });
}

async function answerIn(context: EffectContext, copied: string, shown: AnswerSnapshot): Promise<string | undefined> {
  const { answerInCopy } = await import('../../../src/providers/general/choose.ts');
  return answerInCopy(
    context.provider.cleanAnswer(copied),
    await pageAnswer(context, shown),
    context.round.request.sentinel,
  );
}

/**
 * The answer that the page shows, from the traffic or else the copy button if either agrees with it, or else rebuilt.
 * Null if the page is not sure what the answer is, and neither of the others settles that.
 */
async function takeShown(context: EffectContext, snapshot: PageSnapshot, shown: AnswerSnapshot): Promise<Found | null> {
  const { text: sent } = await compareWithTraffic(context, shown);
  if (sent !== undefined) return { text: sent, capture: 'stream', warnings: [] };

  const { layouts } = context.provider.page;
  const layout = layouts.find(({ name }) => name === snapshot.layout) ?? layouts[0]!;
  const [copyIsMarkdown, isByFallback] = [layout.copy !== NOTHING, snapshot.fallback.includes('answer')];
  const copied = copyIsMarkdown || isByFallback || !shown.isSure ? await pressCopy(context, layout) : null;
  const text = copied && (copyIsMarkdown || !shown.isSure) ? await answerIn(context, copied, shown) : undefined;
  if (text !== undefined) return { text, capture: 'copy', warnings: markdownCaveat(text, 'copy') };
  const isContradicted = isByFallback && copied !== null && !copied.includes(nonceOf(context.round.request.sentinel));
  return shown.isSure && !isContradicted ? rebuiltFromPage(context) : null;
}

/** What there is of an answer that could not be proven whole. */
export async function partialAnswer(context: EffectContext): Promise<{ partial?: Answer; text?: string }> {
  const { status, text: streamed } = context.network.reading;
  const rendered =
    isSilent(context.network.reading) || status === 'no_text' || !streamed ? (await rebuiltFromPage(context)).text : '';
  const earlier = await context.earlierText();
  const found = partialOf(rendered || context.provider.cleanAnswer(streamed), context.round.request.sentinel);
  const { answer, text } = answerRecord(earlier + found, null, rendered ? 'dom' : 'stream');
  return text ? { partial: answer, text } : {};
}

const wantsLinks = ({ provider, round: { request } }: EffectContext): boolean =>
  !provider.linksCitationsOnRequest || !!(request.modes?.audit ?? request.modes?.tools?.includes('search'));

/** A stream's text as the answer has it: without the site's own marks, and with its citations as links. */
function streamedText(context: EffectContext, reading: Reading): string {
  const { provider, round } = context;
  return provider.cleanAnswer(wantsLinks(context) ? withCitationLinks(reading, round.request.sentinel) : reading.text);
}

/** The answer so far. A page's text has no Markdown, a value is only a part of it, and a continuation only its end. */
export async function draftIn(context: EffectContext, reading: Reading): Promise<Draft> {
  if (isSilent(reading)) return { text: await context.tab.script('answerText'), isExact: false };
  const { schema, extract, continues } = context.round.request.modes ?? {};
  const mayChange = context.provider.citesLate && wantsLinks(context);
  return { text: streamedText(context, reading), isExact: !mayChange && !schema && !extract && !continues };
}

/** The answer of a stream that has finished. */
function takeStreamed(context: EffectContext): FinalText {
  const { sentinel } = context.round.request;
  const source = streamedText(context, context.network.reading);
  const closed = beforeSentinel(source, sentinel);
  const text = closed ?? withoutSentinelLine(source, sentinel);
  return { text, proof: closed === null ? 'stream_end' : 'sentinel', capture: 'stream', warnings: [] };
}

async function captureFromPage(context: EffectContext, snapshot: PageSnapshot): Promise<Outcome> {
  const { tab, provider } = context;
  const shown = snapshot.turn?.answer;
  const evidence = await gatherEvidence(context, snapshot);
  if (!shown || !evidence || finishedAfterMs(evidence) === Infinity)
    return evidence?.sentinel !== 'whole' && (showsImages(snapshot) || showsApp(provider, snapshot))
      ? finish(context, { ...(await rebuiltFromPage(context)), proof: 'artifact' })
      : { type: 'answer.changed' };
  const found = await takeShown(context, snapshot, shown);
  if ((await tab.script('look')).turn?.answer?.digest !== shown.digest) return { type: 'answer.changed' };
  if (!found) return { type: 'blocked', problem: undelimited, ...(await partialAnswer(context)) };
  const mayDiffer = found.capture === 'dom' && found.warnings.length > 0;
  if (mayDiffer && (await reloadForStoredAnswer(context))) return finish(context, takeStreamed(context));
  const warnings = [...driftCaveat(context), ...found.warnings];
  const outcome = await finish(context, { ...found, warnings, proof: 'sentinel' });
  return outcome.type === 'answer.captured' ? { ...outcome, fallback: snapshot.fallback } : outcome;
}

/** Takes the answer from the most exact source that has it: the stream, the copy button, the rendered page. */
export async function capture(context: EffectContext): Promise<Outcome> {
  const { tab, network, provider } = context;
  const hasFinished = async (): Promise<boolean> => (await network.update()).reading.status === 'finished';
  if (await hasFinished()) return finish(context, takeStreamed(context));
  if (hasOnlyStreamedImages(provider, network.reading))
    return finish(context, { text: '', proof: 'artifact', capture: 'stream', warnings: [] });
  const snapshot = await tab.script('look');
  // The stream may have finished while the page was being read.
  return (await hasFinished()) ? finish(context, takeStreamed(context)) : captureFromPage(context, snapshot);
}
