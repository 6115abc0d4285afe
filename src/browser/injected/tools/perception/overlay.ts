import type { RankedElement } from '../../../../contract/page/scene-views.ts';
import { CONTROLS, FIELDS, TOGGLES } from '../aria.ts';
import { decode, densityOf, encode, sheet, type Picture } from '../read/canvas.ts';

const TAG_HEIGHT = 16;

function colorOf(role: string): string {
  if (FIELDS.has(role)) return '#2563eb';
  if (TOGGLES.has(role)) return '#ca8a04';
  if (role === 'link' || role === 'tab') return '#9333ea';
  return CONTROLS.has(role) || role === 'generic' ? '#16a34a' : '#6b7280';
}

/** Draws on the picture, so that the page never shows the boxes. `origin` is where the elements' frame starts. */
export async function drawNumbers(
  base64: string,
  elements: RankedElement[],
  origin: { x: number; y: number },
): Promise<Picture> {
  const image = await decode(base64);
  const pen = sheet(image.width, image.height);
  pen.drawImage(image, 0, 0);
  pen.scale(densityOf(image), densityOf(image));
  pen.translate(origin.x, origin.y);
  pen.lineWidth = 2;
  pen.font = 'bold 12px sans-serif';
  for (const { role, rect } of elements) {
    pen.strokeStyle = colorOf(role);
    pen.strokeRect(rect.x, rect.y, rect.width, rect.height);
  }
  // The best is drawn last, over the others.
  for (const { role, rect, number } of elements.toReversed()) {
    const [x, y] = [Math.max(0, rect.x - 1), Math.max(0, rect.y - TAG_HEIGHT)];
    pen.fillStyle = colorOf(role);
    pen.fillRect(x, y, pen.measureText(`${number}`).width + 8, TAG_HEIGHT);
    pen.fillStyle = '#fff';
    pen.fillText(`${number}`, x + 4, y + 12);
  }
  return encode(pen, { format: 'png' });
}
