import { beforeCutSentinel, beforeSentinel, withoutSentinelLine } from '../../../machines/round/sentinel.ts';
import type { AnswerSnapshot, PageSnapshot } from '../../../src/browser/injected/chat/types.ts';
import type { Choice, PageAnswer } from '../../../src/providers/general/choose.ts';
import { isSilent, type NetworkWitness } from '../network-witness.ts';
import type { EffectContext } from '../effect-context.ts';
import { evidenceOf, type FinishEvidence } from './finish-rule.ts';

/** The last comparison for each witness, since the watch and the capture ask about the same text. */
const lastChoices = new WeakMap<NetworkWitness, { about: string; choice: Choice }>();

/** An answer's HTML as Markdown, without the sentinel. */
export async function markdownOf(html: string, sentinel: string): Promise<string> {
  const { toMarkdown } = await import('../../../src/browser/markdown.ts');
  const markdown = toMarkdown(html);
  const closed = beforeSentinel(markdown, sentinel) ?? beforeCutSentinel(markdown, sentinel);
  // A sentinel that joined a table or a code block is not at the end of the Markdown.
  return closed ?? withoutSentinelLine(markdown, sentinel).replace(sentinel, '').trimEnd();
}

export async function pageAnswer(
  { tab, round }: EffectContext,
  { isSure, mayBeThinking }: AnswerSnapshot,
): Promise<PageAnswer> {
  const readings = (await tab.script('answerReadings')).map(async ({ html, leftOut }) => ({
    markdown: await markdownOf(html, round.request.sentinel),
    leftOut,
  }));
  return { readings: await Promise.all(readings), isSure, mayBeThinking };
}

/** What the general witness has of the answer that the page shows. */
export async function compareWithTraffic(context: EffectContext, shown: AnswerSnapshot): Promise<Choice> {
  const { network, provider, round } = context;
  // A stream that we can read has given its own verdict.
  if (!isSilent(network.reading) || !network.general.hasCandidates) return { comparison: 'none' };
  const about = JSON.stringify([shown, network.general.revision]);
  const last = lastChoices.get(network);
  if (last?.about === about) return last.choice;
  const { answerInTraffic } = await import('../../../src/providers/general/choose.ts');
  const choice = answerInTraffic(
    network.general,
    await pageAnswer(context, shown),
    provider.cleanAnswer,
    round.request.sentinel,
  );
  lastChoices.set(network, { about, choice });
  return choice;
}

/** The evidence for the rule. The texts are compared only once that could matter, since it reads the whole answer. */
export async function gatherEvidence(
  context: EffectContext,
  look: PageSnapshot | undefined,
): Promise<FinishEvidence | undefined> {
  if (!look?.turn) return undefined;
  const evidence = evidenceOf(look.turn, context.round.request.sentinel, context.network.flow, 'none');
  if (evidence.sentinel === 'none' || evidence.isGenerating || evidence.flow === 'running') return evidence;
  return { ...evidence, comparison: (await compareWithTraffic(context, look.turn.answer!)).comparison };
}
