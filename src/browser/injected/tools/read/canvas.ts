import { applyPalette, GIFEncoder, quantize } from 'gifenc';
import type { Box } from '../../../../contract/page/read-views.ts';
import { Refusal } from '../refusal.ts';

// The browser has the image codecs, and work done here holds up only this tab. Nothing is added to the document.

export interface Picture {
  base64: string;
  width: number;
  height: number;
}

export interface Encoding {
  format: 'png' | 'jpeg';
  quality?: number;
  scale?: number | undefined;
  /** Of the longer edge, in pixels. */
  max?: number;
}

export function base64Of(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.addEventListener('load', () => resolve((reader.result as string).split(',')[1] ?? ''));
    reader.addEventListener('error', () => reject(reader.error));
    reader.readAsDataURL(blob);
  });
}

export function decode(base64: string): Promise<ImageBitmap> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return createImageBitmap(new Blob([bytes]));
}

export const sheet = (width: number, height: number): OffscreenCanvasRenderingContext2D =>
  new OffscreenCanvas(Math.max(1, Math.round(width)), Math.max(1, Math.round(height))).getContext('2d', {
    willReadFrequently: true,
  })!;

export async function encode(
  { canvas }: OffscreenCanvasRenderingContext2D,
  { format, quality = 80 }: Encoding,
): Promise<Picture> {
  const blob = await canvas.convertToBlob({ type: `image/${format}`, quality: quality / 100 });
  return { base64: await base64Of(blob), width: canvas.width, height: canvas.height };
}

/** Of a picture of the viewport. It is not `devicePixelRatio` on a phone that shows a wide page small. */
export const densityOf = ({ width }: ImageBitmap): number => width / innerWidth;

const wholeOf = ({ width, height }: ImageBitmap): Box => ({ x: 0, y: 0, width, height });

function cut(image: ImageBitmap, { x, y, width, height }: Box, { scale = 1, max }: Partial<Encoding> = {}) {
  const factor = Math.min(scale, (max || Infinity) / Math.max(width, height));
  const pen = sheet(width * factor, height * factor);
  pen.imageSmoothingQuality = 'high';
  pen.drawImage(image, x, y, width, height, 0, 0, pen.canvas.width, pen.canvas.height);
  return pen;
}

const scaled = ({ x, y, width, height }: Box, by: number): Box => ({
  x: x * by,
  y: y * by,
  width: width * by,
  height: height * by,
});

/** `crop` is in CSS pixels. */
export async function reframe(base64: string, crop: Box | null, encoding: Encoding): Promise<Picture> {
  const image = await decode(base64);
  const { x, y, ...size } = crop ? scaled(crop, devicePixelRatio) : wholeOf(image);
  const [width, height] = [Math.min(size.width, image.width - x), Math.min(size.height, image.height - y)];
  if (width < 1 || height < 1)
    throw new Refusal('bad_usage', `--crop lies outside the picture, which is ${image.width} × ${image.height}.`);
  return encode(cut(image, { x, y, width, height }, encoding), encoding);
}

function pixelsOf(pen: OffscreenCanvasRenderingContext2D): Uint8ClampedArray {
  return pen.getImageData(0, 0, pen.canvas.width, pen.canvas.height).data;
}

const PADDING = 16;

/** The padded box, in CSS pixels, that holds each pixel that differs. Null if none does. */
export async function changedRegion(before: string, after: string): Promise<Box | null> {
  const [old, image] = await Promise.all([decode(before), decode(after)]);
  const { width, height } = image;
  if (old.width !== width || old.height !== height) return wholeOf(image);
  const [was, now] = [old, image].map((one) => new Uint32Array(pixelsOf(cut(one, wholeOf(one))).buffer));
  let [left, top, right, bottom] = [width, height, -1, -1];
  for (let index = 0; index < now!.length; index++) {
    if (was![index] === now![index]) continue;
    left = Math.min(left, index % width);
    right = Math.max(right, index % width);
    bottom = Math.floor(index / width);
    top = Math.min(top, bottom);
  }
  if (right < 0) return null;
  const [x, y] = [Math.max(0, left - PADDING), Math.max(0, top - PADDING)];
  const padded = {
    x,
    y,
    width: Math.min(width, right + 1 + PADDING) - x,
    height: Math.min(height, bottom + 1 + PADDING) - y,
  };
  return scaled(padded, 1 / devicePixelRatio);
}

/** Each part is a picture of the viewport, the strip of it that is wanted, and how far down the whole that goes. */
export async function stitch(parts: { base64: string; strip: Box; offset: number }[]): Promise<Picture> {
  const last = parts.at(-1)!;
  const density = densityOf(await decode(last.base64));
  const pen = sheet(last.strip.width * density, (last.offset + last.strip.height) * density);
  for (const { base64, strip, offset } of parts) {
    const { x, y, width, height } = scaled(strip, density);
    const image = await decode(base64);
    pen.drawImage(image, Math.round(x), Math.round(y), width, height, 0, Math.round(offset * density), width, height);
    image.close();
  }
  return encode(pen, { format: 'png' });
}

export async function animate(frames: { base64: string; shownMs: number }[], max: number): Promise<Picture> {
  const gif = GIFEncoder();
  let size: { width: number; height: number } | undefined;
  for (const { base64, shownMs } of frames) {
    const image = await decode(base64);
    // A GIF has one size, whatever became of the window meanwhile.
    const pen = size ? sheet(size.width, size.height) : cut(image, wholeOf(image), { max });
    if (size) pen.drawImage(image, 0, 0, size.width, size.height);
    size ??= { width: pen.canvas.width, height: pen.canvas.height };
    image.close();
    const pixels = pixelsOf(pen);
    const palette = quantize(pixels, 256, { format: 'rgb444' });
    gif.writeFrame(applyPalette(pixels, palette, 'rgb444'), size.width, size.height, { palette, delay: shownMs });
  }
  gif.finish();
  return { base64: await base64Of(new Blob([gif.bytes()])), ...size! };
}
