import { setTimeout as sleep } from 'node:timers/promises';
import type { z } from 'zod';
import { perTab } from '../../../src/browser/sessions/command-tab.ts';
import { SurfError } from '../../../src/base/errors.ts';
import type { Box } from '../../../src/contract/page/read-views.ts';
import { MAX_PICTURE_PIXELS, type screenshotCommands } from '../../../src/contract/page/screenshots.ts';
import {
  assertNameFits,
  savePicture,
  lastFrameOf,
  withSize,
  originOf,
  viewportOf,
  withScreenshotLock,
} from '../screenshot.ts';
import type { PageCall, PageHandlers } from '../page-call.ts';
import { handleAt, locate, scopeOf } from '../element.ts';

type ShotInput = z.output<typeof screenshotCommands.screenshot.input>;

const baselineOf = perTab((): { png?: string } => ({}));

async function capture(input: ShotInput, call: PageCall): Promise<{ png: string; truncated?: true }> {
  const { page, tab, timeoutMs: timeout } = call;
  const { frame, query } = await scopeOf(call, input);
  const options = { timeout, caret: 'initial' } as const;
  if (query) {
    await tab.script(frame, 'assertVisible', query);
    return { png: (await (await handleAt(call, { frame, query })).screenshot(options)).toString('base64') };
  }
  if (!input.full_page && !input.full) return { png: await viewportOf(call) };
  const { height, ratio } = await tab.script(page.mainFrame(), 'pageExtent');
  const most = Math.floor(MAX_PICTURE_PIXELS / ratio);
  const png = await page.screenshot({ ...options, fullPage: true, clip: { x: 0, y: 0, width: most, height: most } });
  return { png: png.toString('base64'), ...(height > most && { truncated: true }) };
}

function cropOf(given: string | undefined): Box | null {
  const [x, y, width, height] = given?.split(',').map(Number) ?? [];
  return given ? { x: x!, y: y!, width: width!, height: height! } : null;
}

function assertConsistent({ file, output, ref, selector, full, full_page, crop, diff }: ShotInput): void {
  const clash =
    (file && output && 'Name the file once.') ||
    ((ref || selector) && (full || full_page) && 'Picture an element or the whole page, not both.') ||
    (crop && diff && '--diff chooses its own region: leave out --crop.');
  if (clash) throw new SurfError('bad_usage', clash);
}

export const screenshotHandlers: PageHandlers<typeof screenshotCommands> = {
  async screenshot(input, call) {
    assertConsistent(input);
    const { tab, page } = call;
    const { max, scale, quality, save, diff } = input;
    const output = input.output ?? input.file;
    const format = input.format ?? (/\.jpe?g$/i.test(output ?? '') ? 'jpeg' : 'png');
    assertNameFits(output, format);
    const { png, truncated } = await withScreenshotLock(call, () => capture(input, call));
    const baseline = baselineOf(tab);
    const region =
      diff && baseline.png ? await tab.script(page.mainFrame(), 'changedRegion', baseline.png, png) : undefined;
    if (region === null) return { changed: false };

    const crop = region ?? cropOf(input.crop);
    const whole = withSize(png);
    const isAsTaken = !crop && !scale && format === 'png' && (max === 0 || Math.max(whole.width, whole.height) <= max);
    const picture = isAsTaken
      ? whole
      : await tab.script(page.mainFrame(), 'cropAndScale', png, crop, { format, quality, scale, max });
    const saved = await savePicture(picture, format, { output, save });
    if (diff) baseline.png = png;
    return { ...saved, truncated, ...(diff && { changed: region ? true : null, region }) };
  },

  async 'snap-container'(input, call) {
    const { tab, page, signal } = call;
    const { frame, query } = await locate(call, input);
    return withScreenshotLock(call, async () => {
      const pane = await tab.script(frame, 'openPane', query);
      const parts: { base64: string; strip: Box; offset: number }[] = [];
      let offset = 0;
      try {
        const { ratio } = await tab.script(page.mainFrame(), 'pageExtent');
        const end = Math.min(pane.scroll_height, Math.floor(MAX_PICTURE_PIXELS / ratio));
        while (offset < end) {
          signal.throwIfAborted();
          const [shown, origin] = [await tab.script(frame, 'showPaneFrom', offset), await originOf(frame)];
          const height = Math.min(Math.round(shown.height), end - offset);
          if (height < 1) break;
          parts.push({
            base64: await viewportOf(call, frame),
            strip: { ...shown, x: shown.x + origin.x, y: shown.y + origin.y, height },
            offset,
          });
          offset += height;
        }
      } finally {
        await tab.script(frame, 'closePane');
      }
      if (parts.length === 0)
        throw new SurfError('element_unusable', `No part of ${pane.container} can be brought into view.`);
      const saved = await savePicture(await tab.script(page.mainFrame(), 'stitch', parts), 'png', input);
      // Sizes are rounded to whole pixels.
      const complete = offset >= pane.scroll_height - 1 && parts[0]!.strip.width >= pane.scroll_width - 1;
      return {
        ...saved,
        ...pane,
        selector: Object.values(query)[0]!,
        offsets: parts.map((part) => part.offset),
        complete,
      };
    });
  },

  async record(input, call) {
    const { tab, page, signal } = call;
    const { duration, fps, max } = input;
    assertNameFits(input.output, 'gif');
    const [start, everyMs] = [Date.now(), 1000 / fps];
    const taken: { base64: string; at: number }[] = [];
    for (let at = 0; at < duration; at = Date.now() - start) {
      taken.push({ base64: await withScreenshotLock(call, () => lastFrameOf(call, 'jpeg')), at });
      await sleep(everyMs - ((Date.now() - start) % everyMs), undefined, { signal });
    }
    // Each frame is shown for as long as it really lasted, so a slow machine gives fewer frames and not a faster film.
    const frames = taken.map(({ base64, at }, index) => ({ base64, shownMs: (taken[index + 1]?.at ?? duration) - at }));
    const film = await tab.script(page.mainFrame(), 'encodeGif', frames, max);
    return { ...(await savePicture(film, 'gif', input)), frames: frames.length };
  },
};
