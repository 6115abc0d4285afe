import type { Problem } from '../../../machines/round/problems.ts';
import type { Answer } from '../../../machines/round/record.ts';
import { beforeSentinel, nonceOf, withoutSentinelLine } from '../../../machines/round/sentinel.ts';
import { interceptCopy } from '../../../src/browser/injected/chat/copy.ts';
import {
  NOTHING,
  type AnswerSnapshot,
  type Layout,
  type PageSnapshot,
} from '../../../src/browser/injected/chat/types.ts';
import { compareWithTraffic, gatherEvidence, markdownOf, pageAnswer } from './compare.ts';
import { isSilent } from '../network-witness.ts';
import { finishedAfterMs } from './finish-rule.ts';
import { described, finish } from './finish.ts';
import type { Outcome, EffectContext } from '../effect-context.ts';
import { showsApp, showsImages } from './verdict.ts';

const COPY_WAIT_MS = 2000;

const caveats = {
  copy: "The answer came from the page's copy button; that it matches the model's source exactly is unconfirmed.",
  dom: 'The answer was rebuilt from the rendered page; its Markdown may differ from what the model wrote.',
};

const undelimited: Problem = {
  code: 'layout_changed',
  message: 'The sentinel is on the page, but the answer cannot be told from the text around it.',
};

function captured(
  context: EffectContext,
  text: string,
  proof: Answer['proof'],
  source: 'stream' | 'copy' | 'dom',
): Promise<Outcome> {
  return finish(context, {
    text,
    proof,
    capture: source,
    warnings: source === 'stream' || !text ? [] : [caveats[source]],
  });
}

const renderedMarkdown = async ({ tab, round }: EffectContext): Promise<string> =>
  markdownOf(await tab.script('answerHtml'), round.request.sentinel);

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
async function takeShown(context: EffectContext, look: PageSnapshot, shown: AnswerSnapshot) {
  const { text: sent } = await compareWithTraffic(context, shown);
  if (sent !== undefined) return { text: sent, source: 'stream' as const };

  const { layouts } = context.provider.page;
  const layout = layouts.find(({ name }) => name === look.layout) ?? layouts[0]!;
  const [copyIsMarkdown, isByFallback] = [layout.copy !== NOTHING, look.fallback.includes('answer')];
  const copied = copyIsMarkdown || isByFallback || !shown.isSure ? await pressCopy(context, layout) : null;
  const text = copied && (copyIsMarkdown || !shown.isSure) ? await answerIn(context, copied, shown) : undefined;
  if (text !== undefined) return { text, source: 'copy' as const };
  const isContradicted = isByFallback && copied !== null && !copied.includes(nonceOf(context.round.request.sentinel));
  return shown.isSure && !isContradicted ? { text: await renderedMarkdown(context), source: 'dom' as const } : null;
}

/** What there is of an answer that could not be proven whole. */
export async function partialAnswer(context: EffectContext): Promise<{ partial?: Answer; text?: string }> {
  const { status, text: streamed } = context.network.reading;
  const rendered =
    isSilent(context.network.reading) || status === 'no_text' || !streamed ? await renderedMarkdown(context) : '';
  const earlier = await context.earlierText();
  const { answer, text } = rendered
    ? described(earlier + rendered, null, 'dom')
    : described(earlier + context.provider.cleanAnswer(streamed), null, 'stream');
  return text ? { partial: answer, text } : {};
}

/** Takes the answer from the most exact source that has it: the stream, the copy button, the rendered page. */
export async function capture(context: EffectContext): Promise<Outcome> {
  const { tab, network, provider } = context;
  const { sentinel, modes } = context.round.request;
  const { reading } = await network.update();
  if (reading.status === 'finished') {
    const keepsCitations = modes?.audit ?? modes?.tools?.includes('search');
    const source = provider.cleanAnswer(keepsCitations ? (reading.linkedText ?? reading.text) : reading.text);
    const closed = beforeSentinel(source, sentinel);
    return closed === null
      ? captured(context, withoutSentinelLine(source, sentinel), 'stream_end', 'stream')
      : captured(context, closed, 'sentinel', 'stream');
  }

  const before = await tab.script('look');
  const shown = before.turn?.answer;
  await network.update();
  const evidence = await gatherEvidence(context, before);
  if (!shown || !evidence || finishedAfterMs(evidence) === Infinity)
    return evidence?.sentinel !== 'whole' && (showsImages(before) || showsApp(provider, before))
      ? captured(context, await renderedMarkdown(context), 'artifact', 'dom')
      : { type: 'answer.changed' };
  const taken = await takeShown(context, before, shown);
  if ((await tab.script('look')).turn?.answer?.digest !== shown.digest) return { type: 'answer.changed' };
  if (!taken) return { type: 'blocked', problem: undelimited, ...(await partialAnswer(context)) };
  const outcome = await captured(context, taken.text, 'sentinel', taken.source);
  return outcome.type === 'answer.captured' ? { ...outcome, fallback: before.fallback } : outcome;
}
