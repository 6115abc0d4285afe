import { createHash } from 'node:crypto';
import { lookup } from 'mrmime';
import type { Page, Request } from 'playwright-core';
import type { Problem } from '../../../machines/round/problems.ts';
import type { StoredFile } from '../../../machines/round/stored-files.ts';
import { filesWithoutCard } from '../../../src/browser/injected/chat/file-cards.ts';
import type { FileCard, NamedFile } from '../../../src/browser/injected/chat/types.ts';
import { locateFile } from '../../../src/engine/blobs.ts';
import { readPieces } from '../../../src/home/blobs.ts';
import { crashWindow } from '../../../src/base/crash-window.ts';
import { Stopwatch } from '../../../src/base/time.ts';
import type { Provider } from '../../../src/providers/provider.ts';
import { carriedFiles } from './rollover.ts';
import { pollTab, type EffectContext } from '../effect-context.ts';

/** How long an upload must be quiet to count as done. A page may show that it is busy 2.5 s late. */
const QUIET_MS = 3500;

export const mimeTypeOf = (name: string): string => lookup(name) ?? '';

export const toNamedFile = ({ name }: StoredFile): NamedFile => ({
  name,
  isImage: mimeTypeOf(name).startsWith('image/'),
});

function notShown(chips: FileCard[]): string {
  const names = chips.flatMap(({ texts, labels }) => texts[0] ?? labels[0] ?? []).map((name) => name.slice(0, 80));
  return `the composer does not show it${names.length > 0 ? `; it shows ${names.join(', ')}` : ''}`;
}

/** What the page's own requests say about one upload. */
class UploadTraffic implements Disposable {
  isReady = false;
  private readonly open = new Set<Request>();

  constructor(
    private readonly page: Page,
    private readonly wire: Provider['wire'],
    private readonly onChange: () => void,
  ) {
    page.on('request', this.begin).on('requestfinished', this.end).on('requestfailed', this.end);
  }

  get isMoving(): boolean {
    return this.open.size > 0;
  }

  [Symbol.dispose](): void {
    this.page.off('request', this.begin).off('requestfinished', this.end).off('requestfailed', this.end);
  }

  private readonly begin = (request: Request): void => {
    if (this.wire.isUpload({ method: request.method(), url: request.url() })) this.open.add(request);
  };

  private readonly end = async (request: Request): Promise<void> => {
    if (!this.open.has(request)) return;
    const reply = await request
      .response()
      .then((response) => response?.text())
      .catch(() => undefined);
    this.isReady ||= this.wire.saysFileIsReady(reply ?? '');
    this.open.delete(request);
    this.onChange();
  };
}

/** Streams the file into the page, or says why not. */
export async function streamToPage(
  { tab, signal, services }: EffectContext,
  file: StoredFile,
): Promise<string | undefined> {
  const path = await locateFile(services, file);
  if (!path) return 'the copy that was made of it has gone';
  const hash = createHash('sha256');
  let isFirst = true;
  for await (const piece of readPieces(path)) {
    signal.throwIfAborted();
    hash.update(piece);
    await tab.script('addFilePiece', piece.toString('base64'), isFirst);
    isFirst = false;
  }
  return hash.digest('hex') === file.hash ? undefined : `its copy, ${path}, is damaged`;
}

/** Attaches a file, and waits until the composer shows exactly the files in `due`. Returns why it failed, if so. */
async function uploadOne(context: EffectContext, file: StoredFile, due: NamedFile[]): Promise<string | undefined> {
  const { tab, provider, round } = context;
  const page = await tab.playwright();
  if (!page) return 'this browser takes no files';
  const failure = await streamToPage(context, file);
  if (failure) return failure;
  using traffic = new UploadTraffic(page, provider.wire, tab.changes.ring);
  const outcome = await tab.script('attachFile', file.name, mimeTypeOf(file.name), file.bytes);
  if (outcome !== 'attached') return outcome === 'no_input' ? 'the page takes no files' : 'the page was reloaded';
  crashWindow('after', 'attach');

  const quiet = new Stopwatch();
  const { uploadMs } = round.request;
  const verdict = await pollTab(context, uploadMs, async (): Promise<{ why?: string } | undefined> => {
    const { chips, isBusy, refusal } = await tab.script('lookAtFiles');
    if (refusal) return { why: `${provider.title} says: ${refusal}` };
    const isActive = isBusy || (traffic.isMoving && !traffic.isReady);
    if (isActive) quiet.restart();
    const isShown = chips.length === due.length && filesWithoutCard(due, chips).length === 0;
    if (isShown) return (traffic.isReady && !isActive) || quiet.ms >= QUIET_MS ? {} : undefined;
    return quiet.ms >= Math.max(QUIET_MS, context.pageMs / 3) ? { why: notShown(chips) } : undefined;
  });
  return verdict ? verdict.why : `it was not ready after ${uploadMs / 1000} s (SURF_UPLOAD_TIMEOUT_SECONDS)`;
}

/**
 * Puts the round's files in the composer of a page that has just been loaded, one at a time, so that a failure has a
 * name. It comes before the send turn: a slow upload holds up no other round.
 */
export async function upload(context: EffectContext): Promise<Problem | null> {
  const files = [...(await carriedFiles(context)), ...context.round.request.attachments];
  context.attached = files.map(toNamedFile);
  if (files.length === 0) return null;
  const failed = (why: string): Problem => ({ code: 'upload_failed', message: `Nothing was sent, since ${why}.` });
  const { chips } = await context.tab.script('lookAtFiles');
  // The latch checks the files again before the send.
  if (chips.length === files.length && context.survivingPage === 'ready') return null;
  if (chips.length > 0 && context.survivingPage)
    throw new Error('An upload was cut short, so the page is loaded again.');
  if (chips.length > 0) return failed("the composer has somebody else's files in it");
  for (const [index, file] of files.entries()) {
    const why = await uploadOne(context, file, context.attached.slice(0, index + 1));
    if (why) return failed(`${file.name} could not be attached: ${why.replace(/\.$/, '')}`);
  }
  return null;
}
