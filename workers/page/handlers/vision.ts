import { randomUUID } from 'node:crypto';
import type { Frame } from 'playwright-core';
import type { Box } from '../../../src/contract/page/read-views.ts';
import type { visionPageCommands } from '../../../src/contract/page/vision.ts';
import type { PageCall, PageHandlers } from '../page-call.ts';
import { originOf, savePicture, viewportOf, withScreenshotLock, withSize } from '../screenshot.ts';

const screenshotOf = (call: PageCall): Promise<string> => withScreenshotLock(call, () => viewportOf(call));

/** Where a frame shows secrets, in the tab's viewport. A hidden frame, or one that has yet to load, shows none. */
async function secretsIn({ tab }: PageCall, frame: Frame): Promise<Box[]> {
  const origin = frame.url() && (await originOf(frame).catch(() => undefined));
  if (!origin) return [];
  const boxes = await tab.script(frame, 'secretBoxes').catch((error: unknown) => {
    if (frame.isDetached()) return [];
    throw error;
  });
  return boxes.map((box) => ({ ...box, x: box.x + origin.x, y: box.y + origin.y }));
}

export const visionHandlers: PageHandlers<typeof visionPageCommands> = {
  async 'observe-bundle'({ screenshot, boxes, max_nodes, max_text_chars, reveal }, call) {
    const { tab, page } = call;
    const seen = await tab.script(page.mainFrame(), 'observeBundle', max_nodes, max_text_chars, boxes, reveal);
    const saved = screenshot && (await savePicture(withSize(await screenshotOf(call)), 'png', { save: true }));
    const { url, viewport, dpr, refs, textSummary } = seen;
    const basis = { url, targetId: tab.targetId, viewport, dpr, capturedAt: new Date().toISOString() };
    return {
      schemaVersion: 'observation-bundle-v1',
      observationId: randomUUID(),
      ...basis,
      ...seen,
      screenshot: saved ? saved.path! : null,
      basis,
      stats: {
        refCount: refs.length,
        boxCount: boxes ? refs.length : 0,
        textChars: textSummary.length,
        hasScreenshot: screenshot,
      },
    };
  },

  async 'page.glance'({ area, grid, point, refs }, call) {
    const { tab, page } = call;
    const place = await tab.script(page.mainFrame(), 'placeOf', point ?? null, refs);
    const glance = { ...place, targetId: tab.targetId };
    if (!area) return glance;
    const screenshot = await screenshotOf(call);
    const secrets = (await Promise.all(page.frames().map((frame) => secretsIn(call, frame)))).flat();
    return {
      ...glance,
      ...(await tab.script(page.mainFrame(), 'drawGlance', screenshot, { area, grid, point }, secrets)),
    };
  },
};
