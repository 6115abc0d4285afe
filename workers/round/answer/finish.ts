import type { Problem } from '../../../machines/round/problems.ts';
import type { Answer } from '../../../machines/round/record.ts';
import { nonceOf } from '../../../machines/round/sentinel.ts';
import { NOTHING, type PageSnapshot } from '../../../src/browser/injected/chat/types.ts';
import { auditSources } from '../../../src/contract/rounds/source-audit.ts';
import { findValue } from '../../../src/base/answers/find.ts';
import { valueTextOf } from '../../../src/base/answers/value.ts';
import { sha256 } from '../../../src/base/files.ts';
import { conversationIdOf, ArtifactCollector } from './artifacts.ts';
import { citedPages } from './citations.ts';
import { hasOnlyStreamedImages, streamedImages } from './verdict.ts';
import { apiOf, waitForSnapshot, type Outcome, type EffectContext } from '../effect-context.ts';

/** An answer's text, known to be whole. */
export interface FinalText extends Pick<Answer, 'proof' | 'capture'> {
  text: string;
  warnings: string[];
}

const EMPTY = 'The answer has no text but the closing line. Anything else that the site made is in the conversation.';

export function answerRecord(
  source: string,
  proof: Answer['proof'],
  capture: Answer['capture'],
): { answer: Answer; text: string } {
  const text = source.toWellFormed();
  return { answer: { hash: sha256(text), chars: text.length, proof, capture }, text };
}

/** Waits for the page to draw the turn's images. It lags behind the stream, and a site may make one after its text. */
async function waitForImages(context: EffectContext, { proof }: FinalText, announced: number): Promise<PageSnapshot> {
  const { pageMs, round } = context;
  const expected = Math.max(announced, round.request.modes?.needsImage ? 1 : 0);
  const areDrawn = ({ turn }: PageSnapshot): boolean =>
    (turn?.images.length ?? 0) >= expected && !turn?.images.includes('') && !(expected && turn?.generating);
  const patienceMs = proof === 'sentinel' ? pageMs / 10 : round.request.graceMs;
  return waitForSnapshot(context, announced > 0 ? pageMs : patienceMs, areDrawn);
}

/** Fetches the turn's images and files, and returns warnings. The page is not read if the stream names none. */
async function collectArtifacts(
  context: EffectContext,
  final: FinalText,
  earlier: string,
  collector: ArtifactCollector,
): Promise<string[]> {
  const { provider, network, round } = context;
  const { reading } = network;
  const streamed = reading.status === 'finished' || hasOnlyStreamedImages(provider, reading) ? reading : undefined;
  const announced = streamed?.images.length ?? 0;
  const canShowImages = provider.page.modes.image !== NOTHING;
  const needsSnapshot = !streamed || (canShowImages && (announced > 0 || round.request.modes?.needsImage));
  const turn = needsSnapshot ? (await waitForImages(context, final, announced)).turn : null;
  const [shown, addresses] = [turn?.images.filter(Boolean) ?? [], streamed ? streamedImages(streamed) : []];
  const images = shown.length >= addresses.length ? shown : addresses;
  await collector.images(images);
  await collector.app(!!turn?.isLast);

  let links = provider.products.filesIn(earlier + final.text, streamed?.answerId ?? turn?.answer?.id ?? '');
  const conversationId = conversationIdOf(context);
  // The page shows a link as a button with no address.
  const isHidden = links.length === 0 && turn?.hasFiles;
  if (isHidden && conversationId)
    links =
      (await provider.products.storedTurn(apiOf(context), conversationId, nonceOf(round.request.sentinel)))?.files ??
      [];
  // The site hands a file over by the message that links to it, which may be an earlier part.
  if (earlier && links.length > 0 && conversationId) {
    const stored = (await provider.products.storedTurn(apiOf(context), conversationId, null))?.files ?? [];
    links = links.map((link) => stored.find(({ path }) => path === link.path) ?? link);
  }
  await collector.files(links);
  const { imageCaveat } = provider.products;
  return [
    ...(imageCaveat && images.length > 0 ? [imageCaveat] : []),
    ...(images.length < Math.max(announced, turn?.images.length ?? 0)
      ? ['An image was not kept: the page did not show it.']
      : []),
    ...(isHidden && links.length === 0
      ? ['The answer seems to have a file, but the site did not say where it is.']
      : []),
  ];
}

function auditProblem({ round }: EffectContext, text: string): Problem | undefined {
  const audit = round.request.modes?.audit;
  const flaw = audit && auditSources(text, audit).flaw;
  return flaw ? { code: 'source_audit_failed', message: flaw } : undefined;
}

/** Notes in an answer where its value is, if the round wants one, or returns why it has none. */
function takeValue({ round }: EffectContext, text: string, answer: Answer, warnings: string[]): Problem | undefined {
  const { schema, extract, repairs } = round.request.modes ?? {};
  if (!schema && !extract) return undefined;
  const found = findValue(text, { schema, extract });
  if ('flaw' in found) {
    const message = `The ${repairs ? 'repaired ' : ''}answer cannot be used. ${found.flaw}`;
    return { code: schema ? 'schema_mismatch' : 'extract_failed', message };
  }
  answer.excerpt = found.excerpt;
  if (schema) answer.valueHash = sha256(valueTextOf(text, found.excerpt));
  warnings.push(...found.warnings);
  return undefined;
}

/** Stores an answer's artifacts and checks the round's requirements. If one is unmet, the round keeps all and fails. */
export async function finish(
  context: EffectContext,
  final: FinalText,
  collector = new ArtifactCollector(context),
): Promise<Outcome> {
  const { modes = {} } = context.round.request;
  const warnings = [...final.warnings];
  const earlier = await context.earlierText();
  if (final.capture !== 'stored') warnings.push(...(await collectArtifacts(context, final, earlier, collector)));
  if (earlier)
    warnings.push(
      `The answer was cut off after ${earlier.length} characters, and the rest was asked for: check the join.`,
    );
  const { answer, text } = answerRecord(earlier + final.text, final.proof, final.capture);
  const { reading } = context.network;
  const citations = reading.status === 'finished' ? citedPages(reading) : [];
  if (citations.length > 0) answer.citations = citations;
  if (collector.artifacts.length > 0) answer.artifacts = collector.artifacts;
  else if (!text && !modes.errand) warnings.push(EMPTY);

  const restsOnImage =
    final.proof === 'artifact' && final.capture !== 'stored' && !context.provider.products.exportSteps;
  const problem =
    collector.unmetNeed(restsOnImage || !!modes.needsImage) ??
    auditProblem(context, text) ??
    takeValue(context, text, answer, warnings);
  if (problem) return { type: 'blocked', problem, partial: { ...answer, proof: null }, text };
  return { type: 'answer.captured', answer, text, warnings: [...warnings, ...collector.warnings] };
}
