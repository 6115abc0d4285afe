import type { Problem } from '../../../machines/round/problems.ts';
import type { Answer } from '../../../machines/round/record.ts';
import { beforeSentinel, nonceOf, withoutSentinelLine } from '../../../machines/round/sentinel.ts';
import { interceptCopy } from '../../../src/browser/page/copy.ts';
import { NOTHING, type AnswerLook, type Layout, type Look } from '../../../src/browser/page/types.ts';
import { compareWithTraffic, gatherEvidence, markdownOf, pageAnswer } from './compare.ts';
import { finishedAfterMs } from './finish-rule.ts';
import { described, finish } from './finish.ts';
import type { Outcome, Scene } from '../scene.ts';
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
  scene: Scene,
  text: string,
  proof: Answer['proof'],
  source: 'stream' | 'copy' | 'dom',
): Promise<Outcome> {
  return finish(scene, {
    text,
    proof,
    capture: source,
    warnings: source === 'stream' || !text ? [] : [caveats[source]],
  });
}

const renderedMarkdown = async ({ tab, round }: Scene): Promise<string> =>
  markdownOf(await tab.agent('answerHtml'), round.request.sentinel);

async function pressCopy({ tab }: Scene, { copyItem: item }: Layout): Promise<string | null> {
  const selector = await tab.agent('markCopyButton');
  return selector && tab.inPage(interceptCopy, { selector, item, waitMs: COPY_WAIT_MS });
}

async function answerIn(scene: Scene, copied: string, shown: AnswerLook): Promise<string | undefined> {
  const { answerInCopy } = await import('../../../src/providers/general/choose.ts');
  return answerInCopy(scene.provider.cleanAnswer(copied), await pageAnswer(scene, shown), scene.round.request.sentinel);
}

/**
 * The answer that the page shows, from the traffic or else the copy button if either agrees with it, or else rebuilt.
 * Null if the page is not sure what the answer is, and neither of the others settles that.
 */
async function takeShown(scene: Scene, look: Look, shown: AnswerLook) {
  const { text: sent } = await compareWithTraffic(scene, shown);
  if (sent !== undefined) return { text: sent, source: 'stream' as const };

  const { layouts } = scene.provider.page;
  const layout = layouts.find(({ name }) => name === look.layout) ?? layouts[0]!;
  const [copyIsMarkdown, isByFallback] = [layout.copy !== NOTHING, look.fallback.includes('answer')];
  const copied = copyIsMarkdown || isByFallback || !shown.isSure ? await pressCopy(scene, layout) : null;
  const text = copied && (copyIsMarkdown || !shown.isSure) ? await answerIn(scene, copied, shown) : undefined;
  if (text !== undefined) return { text, source: 'copy' as const };
  const isContradicted = isByFallback && copied !== null && !copied.includes(nonceOf(scene.round.request.sentinel));
  return shown.isSure && !isContradicted ? { text: await renderedMarkdown(scene), source: 'dom' as const } : null;
}

/** What there is of an answer that could not be proven whole. */
export async function partialAnswer(scene: Scene): Promise<{ partial?: Answer; text?: string }> {
  const { status, text: streamed } = scene.network.reading;
  const rendered = status === 'silent' || status === 'ended' || !streamed ? await renderedMarkdown(scene) : '';
  const earlier = await scene.earlierText();
  const { answer, text } = rendered
    ? described(earlier + rendered, null, 'dom')
    : described(earlier + scene.provider.cleanAnswer(streamed), null, 'stream');
  return text ? { partial: answer, text } : {};
}

/** Takes the answer from the most exact source that has it: the stream, the copy button, the rendered page. */
export async function capture(scene: Scene): Promise<Outcome> {
  const { tab, network, provider } = scene;
  const { sentinel, modes } = scene.round.request;
  const { reading } = await network.update();
  if (reading.status === 'finished') {
    const keepsCitations = modes?.audit ?? modes?.tools?.includes('search');
    const source = provider.cleanAnswer(keepsCitations ? network.accepted!.reader.extras.cited : reading.text);
    const closed = beforeSentinel(source, sentinel);
    return closed === null
      ? captured(scene, withoutSentinelLine(source, sentinel), 'stream_end', 'stream')
      : captured(scene, closed, 'sentinel', 'stream');
  }

  const before = await tab.agent('look');
  const shown = before.turn?.answer;
  await network.update();
  const evidence = await gatherEvidence(scene, before);
  if (!shown || !evidence || finishedAfterMs(evidence) === Infinity)
    return evidence?.sentinel !== 'whole' && (showsImages(before) || showsApp(provider, before))
      ? captured(scene, await renderedMarkdown(scene), 'artifact', 'dom')
      : { type: 'answer.changed' };
  const taken = await takeShown(scene, before, shown);
  if ((await tab.agent('look')).turn?.answer?.digest !== shown.digest) return { type: 'answer.changed' };
  if (!taken) return { type: 'blocked', problem: undelimited, ...(await partialAnswer(scene)) };
  const outcome = await captured(scene, taken.text, 'sentinel', taken.source);
  return outcome.type === 'answer.captured' ? { ...outcome, fallback: before.fallback } : outcome;
}
