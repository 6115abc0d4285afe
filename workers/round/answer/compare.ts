import { beforeCutSentinel, beforeSentinel, withoutSentinelLine } from '../../../machines/round/sentinel.ts';
import type { AnswerSnapshot, PageSnapshot } from '../../../src/browser/injected/chat/types.ts';
import type { Choice, PageAnswer } from '../../../src/providers/general/choose.ts';
import { isSilent } from '../network-witness.ts';
import type { EffectContext } from '../effect-context.ts';
import { evidenceOf, type FinishEvidence } from './finish-rule.ts';

/** A round's latest conversions and comparison. The watch and the capture ask about the same answer, and both are slow. */
interface Cache {
  markdownByHtml: Map<string, string>;
  comparison?: { about: string; choice: Choice };
}
const caches = new WeakMap<EffectContext, Cache>();

const cacheOf = (context: EffectContext): Cache =>
  caches.get(context) ?? caches.set(context, { markdownByHtml: new Map() }).get(context)!;

/** An answer's HTML as Markdown, without the sentinel. */
export async function markdownOf(context: EffectContext, html: string): Promise<string> {
  const known = cacheOf(context).markdownByHtml.get(html);
  if (known !== undefined) return known;
  const { sentinel } = context.round.request;
  const { toMarkdown } = await import('../../../src/browser/markdown.ts');
  const markdown = toMarkdown(html);
  const closed = beforeSentinel(markdown, sentinel) ?? beforeCutSentinel(markdown, sentinel);
  // A sentinel that joined a table or a code block is not at the end of the Markdown.
  return closed ?? withoutSentinelLine(markdown, sentinel).replace(sentinel, '').trimEnd();
}

/** The answer on the page, in each way that it can be delimited. */
export async function pageAnswer(
  context: EffectContext,
  { isSure, mayBeThinking }: AnswerSnapshot,
): Promise<PageAnswer> {
  const readings = [];
  for (const { html, leftOut } of await context.tab.script('answerReadings'))
    readings.push({ html, leftOut, markdown: await markdownOf(context, html) });
  cacheOf(context).markdownByHtml = new Map(readings.map(({ html, markdown }) => [html, markdown]));
  return { readings, isSure, mayBeThinking };
}

/** What the general witness has of the answer that the page shows. */
export async function compareWithTraffic(context: EffectContext, shown: AnswerSnapshot): Promise<Choice> {
  const { network, provider, round } = context;
  const { reading } = network;
  // A stream that we can read has given its own verdict, unless it ended with no text at all.
  const isEmpty = reading.status === 'no_text' && !reading.text;
  if (!(isSilent(reading) || isEmpty) || !network.general.hasCandidates) return { comparison: 'none' };
  const about = JSON.stringify([shown, network.general.revision]);
  const last = cacheOf(context).comparison;
  if (last?.about === about) return last.choice;
  const { answerInTraffic } = await import('../../../src/providers/general/choose.ts');
  const choice = answerInTraffic(
    network.general,
    await pageAnswer(context, shown),
    provider.cleanAnswer,
    round.request.sentinel,
  );
  cacheOf(context).comparison = { about, choice };
  return choice;
}

/** The evidence for the rule. The texts are compared only once that could matter, since it reads the whole answer. */
export async function gatherEvidence(
  context: EffectContext,
  snapshot: PageSnapshot | undefined,
): Promise<FinishEvidence | undefined> {
  if (!snapshot?.turn) return undefined;
  const evidence = evidenceOf(snapshot.turn, context.round.request.sentinel, context.network.flow, 'none');
  if (evidence.sentinel === 'none' || evidence.isGenerating || evidence.flow === 'running') return evidence;
  return { ...evidence, comparison: (await compareWithTraffic(context, snapshot.turn.answer!)).comparison };
}
