import { applyPalette, GIFEncoder, quantize } from 'gifenc';
import type { Box } from '../../../../contract/page/read-views.ts';
import { base64Of, blobFromBase64 } from '../../dom/base64.ts';
import { PageToolError } from '../error.ts';

// Images are processed in the page: the browser has the codecs, and only this tab waits. The DOM is not touched.

export interface Picture {
  base64: string;
  width: number;
  height: number;
}

export interface Encoding {
  format: 'png' | 'jpeg';
  quality?: number;
  scale?: number | undefined;
  /** The maximum length of the longer edge, in pixels. */
  max?: number;
}

export const decode = (base64: string): Promise<ImageBitmap> => createImageBitmap(blobFromBase64(base64));

export const newCanvas = (width: number, height: number): OffscreenCanvasRenderingContext2D =>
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

/** A screenshot's pixels per CSS pixel. This is not `devicePixelRatio` on a phone that shrinks a wide page. */
export const densityOf = ({ width }: ImageBitmap): number => width / innerWidth;

const wholeOf = ({ width, height }: ImageBitmap): Box => ({ x: 0, y: 0, width, height });

function cut(image: ImageBitmap, { x, y, width, height }: Box, { scale = 1, max }: Partial<Encoding> = {}) {
  const factor = Math.min(scale, (max || Infinity) / Math.max(width, height));
  const context = newCanvas(width * factor, height * factor);
  context.imageSmoothingQuality = 'high';
  context.drawImage(image, x, y, width, height, 0, 0, context.canvas.width, context.canvas.height);
  return context;
}

const scaled = ({ x, y, width, height }: Box, by: number): Box => ({
  x: x * by,
  y: y * by,
  width: width * by,
  height: height * by,
});

/** Crops, scales and re-encodes an image. `crop` is in CSS pixels. */
export async function cropAndScale(base64: string, crop: Box | null, encoding: Encoding): Promise<Picture> {
  const image = await decode(base64);
  const { x, y, ...size } = crop ? scaled(crop, devicePixelRatio) : wholeOf(image);
  const [width, height] = [Math.min(size.width, image.width - x), Math.min(size.height, image.height - y)];
  if (width < 1 || height < 1)
    throw new PageToolError('bad_usage', `--crop lies outside the picture, which is ${image.width} × ${image.height}.`);
  return encode(cut(image, { x, y, width, height }, encoding), encoding);
}

function pixelsOf(context: OffscreenCanvasRenderingContext2D): Uint8ClampedArray {
  return context.getImageData(0, 0, context.canvas.width, context.canvas.height).data;
}

const PADDING = 16;

/** The padded box, in CSS pixels, around all the pixels that differ. Null if none does. */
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

/** Joins screenshots. Each part gives the strip to take from its screenshot, and that strip's offset in the result. */
export async function stitch(parts: { base64: string; strip: Box; offset: number }[]): Promise<Picture> {
  const last = parts.at(-1)!;
  const density = densityOf(await decode(last.base64));
  const context = newCanvas(last.strip.width * density, (last.offset + last.strip.height) * density);
  for (const { base64, strip, offset } of parts) {
    const { x, y, width, height } = scaled(strip, density);
    const image = await decode(base64);
    const [fromX, fromY, toY] = [Math.round(x), Math.round(y), Math.round(offset * density)];
    context.drawImage(image, fromX, fromY, width, height, 0, toY, width, height);
    image.close();
  }
  return encode(context, { format: 'png' });
}

export async function encodeGif(frames: { base64: string; shownMs: number }[], max: number): Promise<Picture> {
  const gif = GIFEncoder();
  let size: { width: number; height: number } | undefined;
  for (const { base64, shownMs } of frames) {
    const image = await decode(base64);
    // All frames of a GIF have one size, even if the window was resized.
    const context = size ? newCanvas(size.width, size.height) : cut(image, wholeOf(image), { max });
    if (size) context.drawImage(image, 0, 0, size.width, size.height);
    size ??= { width: context.canvas.width, height: context.canvas.height };
    image.close();
    const pixels = pixelsOf(context);
    const palette = quantize(pixels, 256, { format: 'rgb444' });
    gif.writeFrame(applyPalette(pixels, palette, 'rgb444'), size.width, size.height, { palette, delay: shownMs });
  }
  gif.finish();
  return { base64: await base64Of(new Blob([gif.bytes()])), ...size! };
}
