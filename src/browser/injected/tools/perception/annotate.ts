import type { RankedElement } from '../../../../contract/page/perception-views.ts';
import type { Point } from '../../dom/hit-test.ts';
import { CONTROLS, FIELDS, TOGGLES } from '../aria.ts';
import { decode, densityOf, encode, newCanvas, type Picture } from '../read/images.ts';

const TAG_HEIGHT = 16;

function colorOf(role: string): string {
  if (FIELDS.has(role)) return '#2563eb';
  if (TOGGLES.has(role)) return '#ca8a04';
  if (role === 'link' || role === 'tab') return '#9333ea';
  return CONTROLS.has(role) || role === 'generic' ? '#16a34a' : '#6b7280';
}

/** Draws numbered boxes on a screenshot, never on the page. `origin` is the position of the elements' frame. */
export async function annotate(base64: string, elements: RankedElement[], origin: Point): Promise<Picture> {
  const image = await decode(base64);
  const context = newCanvas(image.width, image.height);
  context.drawImage(image, 0, 0);
  context.scale(densityOf(image), densityOf(image));
  context.translate(origin.x, origin.y);
  context.lineWidth = 2;
  context.font = 'bold 12px sans-serif';
  for (const { role, rect } of elements) {
    context.strokeStyle = colorOf(role);
    context.strokeRect(rect.x, rect.y, rect.width, rect.height);
  }
  // The best-ranked element is drawn last, over the others.
  for (const { role, rect, number } of elements.toReversed()) {
    const [x, y] = [Math.max(0, rect.x - 1), Math.max(0, rect.y - TAG_HEIGHT)];
    context.fillStyle = colorOf(role);
    context.fillRect(x, y, context.measureText(`${number}`).width + 8, TAG_HEIGHT);
    context.fillStyle = '#fff';
    context.fillText(`${number}`, x + 4, y + 12);
  }
  return encode(context, { format: 'png' });
}
