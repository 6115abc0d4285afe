import { beforeCutSentinel, beforeSentinel, withoutSentinelLine } from '../../../machines/round/sentinel.ts';
import type { AnswerSnapshot, PageSnapshot } from '../../../src/browser/injected/chat/types.ts';
import type { Choice, PageAnswer } from '../../../src/providers/general/choose.ts';
import { lettersOf } from '../../../src/providers/general/texts.ts';
import type { Reading } from '../../../src/providers/wire/types.ts';
import { isSilent } from '../network-witness.ts';
import type { EffectContext } from '../effect-context.ts';
import { evidenceOf, type FinishEvidence } from './finish-rule.ts';

const LAST_WORDS = 4;
/** What a page may add to a text in labels, such as a code block's language: a share of its length, and a fixed number. */
const [LABEL_SHARE, LABEL_CHARS] = [0.2, 100];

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

/**
 * Whether the page's answer goes on after the end of a streamed text that has no sentinel. If so, some text came in a
 * form that the site's parser missed.
 */
export function pageGoesFurther({ text, citations }: Reading, { tail, chars }: AnswerSnapshot, nonce: string): boolean {
  if (tail.includes(nonce)) return true;
  if (chars <= text.length) return false;
  // A page draws formulas and citations at any length.
  const hasFreeParts = citations.length > 0 || /[\\$\uE200]/.test(text);
  if (!hasFreeParts && chars > text.length * (1 + LABEL_SHARE) + LABEL_CHARS) return true;
  const letters = lettersOf([text, ...citations.flatMap(({ title, url }) => [title, url])].join());
  const words = tail.match(/\p{L}[\p{L}\p{N}]*/gu)?.slice(-LAST_WORDS) ?? [];
  const pairs = words.slice(1).map((word, index) => lettersOf(words[index] + word));
  return pairs.filter((pair) => !letters.includes(pair)).length > pairs.length / 2;
}
