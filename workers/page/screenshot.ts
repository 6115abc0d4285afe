import { randomBytes } from 'node:crypto';
import { tmpdir } from 'node:os';
import { basename, extname, join } from 'node:path';
import { lookup } from 'mrmime';
import type { Frame } from 'playwright-core';
import { perTab } from '../../src/browser/sessions/command-tab.ts';
import type { Picture } from '../../src/browser/injected/tools/read/images.ts';
import { SurfError } from '../../src/base/errors.ts';
import type { SavedPicture } from '../../src/contract/page/screenshots.ts';
import { writeAtomically, reportingWriteErrors } from '../../src/base/files.ts';
import { Lanes } from '../../src/base/lanes.ts';
import type { PageCall } from './page-call.ts';

const lanesOf = perTab(() => new Lanes());

/** Takes a tab's screenshots one at a time, since one of the whole page resizes the viewport under any other. */
export const withScreenshotLock = <Result>({ tab, signal }: PageCall, work: () => Promise<Result>): Promise<Result> =>
  lanesOf(tab).run('camera', 'picture', signal, work);

/** The last frame that was drawn, in base64. Unlike Playwright's, it changes nothing in the page, even for a moment. */
export async function lastFrameOf({ tab }: PageCall, format: 'png' | 'jpeg'): Promise<string> {
  return (await tab.send('Page.captureScreenshot', { format, optimizeForSpeed: format === 'jpeg' })).data;
}

/** A screenshot of the viewport. It waits for a new frame, since on a busy machine the last may predate a scroll. */
export async function viewportOf(call: PageCall, frame = call.page.mainFrame()): Promise<string> {
  await call.tab.script(frame, 'nextPaint');
  return lastFrameOf(call, 'png');
}

export function withSize(png: string): Picture {
  const header = Buffer.from(png.slice(0, 32), 'base64');
  return { base64: png, width: header.readUInt32BE(16), height: header.readUInt32BE(20) };
}

/** Where a frame's own viewport starts in the tab's. */
export async function originOf(frame: Frame): Promise<{ x: number; y: number }> {
  if (!frame.parentFrame()) return { x: 0, y: 0 };
  await using owner = await frame.frameElement();
  const box = await owner.boundingBox();
  if (!box) throw new SurfError('element_unusable', 'The frame is hidden.');
  const [left, top] = await owner.evaluate((element: Element) => {
    const { paddingLeft, paddingTop } = getComputedStyle(element);
    return [element.clientLeft + parseFloat(paddingLeft), element.clientTop + parseFloat(paddingTop)];
  });
  return { x: box.x + left!, y: box.y + top! };
}

/** Refuses a file name whose extension is another type's, since programs go by the name. */
export function assertNameFits(output: string | undefined, format: SavedPicture['format']): void {
  const namedType =
    lookup(extname(output ?? '')) ?? (/\.(docx?|xlsx?|pptx?|ico)$/i.test(output ?? '') ? 'other' : undefined);
  if (namedType === undefined || namedType === `image/${format}`) return;
  const message = `The picture is a ${format.toUpperCase()}, so it cannot be saved as ${basename(output!)}.`;
  throw new SurfError('bad_usage', message, { hint: `Give it a name that ends in .${format}.` });
}

/** Saves a picture, unless it is wanted in base64. In the shared temporary folder only its owner may read it. */
export async function savePicture(
  { base64, width, height }: Picture,
  format: SavedPicture['format'],
  { output, save }: { output?: string | undefined; save: boolean },
): Promise<SavedPicture> {
  assertNameFits(output, format);
  if (!save && !output) return { base64, format, width, height };
  const path = output ?? join(tmpdir(), `surf-snap-${Date.now()}-${randomBytes(4).toString('hex')}.${format}`);
  await reportingWriteErrors(path, undefined, () =>
    writeAtomically(path, Buffer.from(base64, 'base64'), output ? undefined : 0o600),
  );
  return { path, format, width, height };
}
