import { join, resolve } from 'node:path';
import { startStudio } from '../test/dashboard/scene.ts';
import { applyLook, looks, tour, type Look } from '../test/dashboard/tour.ts';
import { startOperator } from '../test/support/operator.ts';

/* Makes the manual's pictures. Given a folder, it also puts there every view in both themes and a narrow window. */

const [gallery] = process.argv.slice(2);
const images = resolve(import.meta.dirname, '../docs/images');

/** The manual's pictures, by view. One with no height shows the whole page. */
const pictures: Record<string, { file: string; look: Look; height?: number }> = {
  overview: { file: 'dashboard.png', look: 'light' },
  captured: { file: 'dashboard-round.png', look: 'dark', height: 860 },
  thread: { file: 'dashboard-thread.png', look: 'light', height: 1420 },
  batch: { file: 'dashboard-batch.png', look: 'dark', height: 860 },
};

await using world = await startStudio();
await using operator = await startOperator(world);
const page = await operator.newPage({ reducedMotion: 'reduce' });

async function shoot(path: string, look: Look, height?: number): Promise<void> {
  await applyLook(page, look, height);
  await page.screenshot({ path, fullPage: height === undefined });
}

await tour(world, page, async (view) => {
  const picture = pictures[view];
  if (picture) await shoot(join(images, picture.file), picture.look, picture.height);
  if (!gallery) return;
  // A thread has parts that stay in the window, and may be endless.
  const height = view.startsWith('thread-') || view === 'thread' ? 800 : undefined;
  for (const look of Object.keys(looks) as Look[]) await shoot(join(gallery, `${view}-${look}.png`), look, height);
});
