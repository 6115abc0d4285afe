import type { Answer } from '../../machines/round/record.ts';
import { beforeSentinel, withoutSentinelLine } from '../../machines/round/sentinel.ts';
import { interceptCopy } from '../../src/browser/page/copy.ts';
import { sha256 } from '../../src/home/files.ts';
import type { Outcome, Scene } from './scene.ts';
import { endsInSentinel } from './verdict.ts';

const COPY_WAIT_MS = 2000;
/** Rendering adds labels and repeats formulas, but a copy much shorter than the page's text has lost something. */
const LEAST_COPY_SHARE = 0.5;

const caveats = {
  copy: "The answer came from the page's copy button; that it matches the model's source exactly is unconfirmed.",
  dom: 'The answer was rebuilt from the rendered page; its Markdown may differ from what the model wrote.',
  empty: 'The answer has no text but the closing line. Anything else that the site made is in the conversation.',
};

function described(
  source: string,
  proof: Answer['proof'],
  capture: Answer['capture'],
): { answer: Answer; text: string } {
  const text = source.toWellFormed();
  return { answer: { hash: sha256(text), chars: text.length, proof, capture }, text };
}

function captured(text: string, proof: Answer['proof'], source: Answer['capture']): Outcome {
  const warnings = [...(source === 'stream' ? [] : [caveats[source]]), ...(text ? [] : [caveats.empty])];
  return { type: 'answer.captured', ...described(text, proof, source), warnings };
}

async function renderedMarkdown({ tab, round }: Scene): Promise<string> {
  const { toMarkdown } = await import('../../src/browser/markdown.ts');
  const markdown = toMarkdown(await tab.agent('answerHtml'));
  // A sentinel that joined a table or a code block is not at the end of the Markdown.
  const { sentinel } = round.request;
  return beforeSentinel(markdown, sentinel) ?? withoutSentinelLine(markdown, sentinel).replace(sentinel, '').trimEnd();
}

async function copiedMarkdown({ tab, round, provider }: Scene, shownChars: number): Promise<string | null> {
  const selector = await tab.agent('markCopyButton');
  const copied = selector && (await tab.inPage(interceptCopy, { selector, waitMs: COPY_WAIT_MS }));
  if (!copied || copied.length < shownChars * LEAST_COPY_SHARE) return null;
  return beforeSentinel(provider.cleanAnswer(copied), round.request.sentinel);
}

/** What there is of an answer that could not be proven whole. */
export async function partialAnswer(scene: Scene): Promise<{ partial?: Answer; text?: string }> {
  const { status, text: streamed } = scene.network.reading;
  const rendered = status === 'silent' || status === 'ended' || !streamed ? await renderedMarkdown(scene) : '';
  const { answer, text } = rendered
    ? described(rendered, null, 'dom')
    : described(scene.provider.cleanAnswer(streamed), null, 'stream');
  return text ? { partial: answer, text } : {};
}

/** Takes the answer from the most exact source that has it: the stream, the copy button, the rendered page. */
export async function capture(scene: Scene): Promise<Outcome> {
  const { tab, network, provider } = scene;
  const { sentinel } = scene.round.request;
  const { reading } = await network.update();
  if (reading.status === 'finished') {
    const source = provider.cleanAnswer(reading.text);
    const closed = beforeSentinel(source, sentinel);
    return closed === null
      ? captured(withoutSentinelLine(source, sentinel), 'stream_end', 'stream')
      : captured(closed, 'sentinel', 'stream');
  }

  const before = await tab.agent('look');
  const shown = before.turn?.answer;
  if (!shown || !endsInSentinel(before, sentinel)) return { type: 'answer.changed' };
  const copied = await copiedMarkdown(scene, shown.chars);
  const text = copied ?? (await renderedMarkdown(scene));
  if ((await tab.agent('look')).turn?.answer?.digest !== shown.digest) return { type: 'answer.changed' };
  return captured(text, 'sentinel', copied === null ? 'dom' : 'copy');
}
