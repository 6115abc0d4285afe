import type { Answer } from '../../machines/round/record.ts';
import { beforeSentinel, withoutSentinelLine } from '../../machines/round/sentinel.ts';
import { interceptCopy } from '../../src/browser/page/copy.ts';
import type { Look } from '../../src/browser/page/types.ts';
import { described, finish } from './finish.ts';
import type { Outcome, Scene } from './scene.ts';
import { endsInSentinel, showsApp, showsImages } from './verdict.ts';

const COPY_WAIT_MS = 2000;
/** Rendering adds labels and repeats formulas, but a copy much shorter than the page's text has lost something. */
const LEAST_COPY_SHARE = 0.5;

const caveats = {
  copy: "The answer came from the page's copy button; that it matches the model's source exactly is unconfirmed.",
  dom: 'The answer was rebuilt from the rendered page; its Markdown may differ from what the model wrote.',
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

async function renderedMarkdown({ tab, round }: Scene): Promise<string> {
  const { toMarkdown } = await import('../../src/browser/markdown.ts');
  const markdown = toMarkdown(await tab.agent('answerHtml'));
  // A sentinel that joined a table or a code block is not at the end of the Markdown.
  const { sentinel } = round.request;
  return beforeSentinel(markdown, sentinel) ?? withoutSentinelLine(markdown, sentinel).replace(sentinel, '').trimEnd();
}

async function copiedMarkdown({ tab, round, provider }: Scene, look: Look, shownChars: number): Promise<string | null> {
  const selector = await tab.agent('markCopyButton');
  const item = provider.page.layouts.find(({ name }) => name === look.layout)?.copyItem ?? null;
  const copied = selector && (await tab.inPage(interceptCopy, { selector, item, waitMs: COPY_WAIT_MS }));
  if (!copied || copied.length < shownChars * LEAST_COPY_SHARE) return null;
  return beforeSentinel(provider.cleanAnswer(copied), round.request.sentinel);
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
  if (!shown || !endsInSentinel(before, sentinel))
    return showsImages(before) || showsApp(provider, before)
      ? captured(scene, await renderedMarkdown(scene), 'artifact', 'dom')
      : { type: 'answer.changed' };
  const copied = await copiedMarkdown(scene, before, shown.chars);
  const text = copied ?? (await renderedMarkdown(scene));
  if ((await tab.agent('look')).turn?.answer?.digest !== shown.digest) return { type: 'answer.changed' };
  return captured(scene, text, 'sentinel', copied === null ? 'dom' : 'copy');
}
