import type { Box } from '../../../../contract/page/read-views.ts';
import type { Glance, GlanceRequest } from '../../../../contract/page/vision.ts';
import { allRoots, childNodes, isText, isWithin, pageRoot } from '../../dom/flat-tree.ts';
import { elementAt, type Point } from '../../dom/hit-test.ts';
import { isInViewport } from '../../dom/visibility.ts';
import { decode, densityOf, encode, newCanvas } from '../read/images.ts';
import { elementOf, refOf } from '../refs.ts';
import { blocksOf } from '../rendered-text.ts';
import { isSecret, redactor } from '../secrets.ts';
import { roundedBox } from './bundle.ts';

/** The longer edge of a picture for a model. A small area is enlarged to it, so that the grid's labels hide little. */
const PICTURE_PIXELS = 1024;
/** The square around a point whose colours are compared, in CSS pixels, and how many samples go across it. */
const PATCH = { size: 32, samples: 8 };
const MARK_COLOUR = '#f0f';

function elementIfThere(ref: string): Element | undefined {
  try {
    return elementOf(ref);
  } catch {
    return undefined;
  }
}

/** Where the page stands, what is under a point, and where some refs are. */
export function placeOf(point: Point | null, refs: string[]): Omit<Glance, 'targetId'> {
  const hit = point && elementAt(point);
  return {
    url: redactor().url(location.href),
    viewport: { width: innerWidth, height: innerHeight },
    scroll: { x: scrollX, y: scrollY },
    ...(hit && {
      hit: { ref: refOf(hit), isDrawing: !!hit.closest('canvas, svg, img, video, iframe, embed, object') },
    }),
    elements: refs.flatMap((ref) => {
      const element = elementIfThere(ref);
      return element
        ? { ref, box: roundedBox(element.getBoundingClientRect()), holdsPoint: isWithin(hit, element) }
        : [];
    }),
  };
}

function rectsOf(node: Node): DOMRect[] {
  const range = new Range();
  range.selectNodeContents(node);
  return [...range.getClientRects()];
}

/** The boxes, in view, of the fields and the lines of text in which `read` would redact something. */
export function secretBoxes(): Box[] {
  const redact = redactor();
  const fields = allRoots()
    .flatMap((root) => [...root.querySelectorAll<HTMLInputElement>('input, textarea')])
    .filter((field) => field.value && (isSecret(field) || redact(field.value) !== field.value));
  const holders = blocksOf(pageRoot())
    .filter(({ text }) => redact(text) !== text)
    .flatMap(({ runs }) => runs.map(({ element }) => element));
  const texts = [...new Set(holders)].flatMap(childNodes).filter(isText);
  return [...fields.map((field) => field.getBoundingClientRect()), ...texts.flatMap(rectsOf)]
    .filter(isInViewport)
    .map(({ x, y, width, height }) => ({ x, y, width, height }));
}

function drawGrid(
  context: OffscreenCanvasRenderingContext2D,
  { columns, rows }: NonNullable<GlanceRequest['grid']>,
): void {
  const [width, height] = [context.canvas.width / columns, context.canvas.height / rows];
  Object.assign(context, { font: 'bold 15px sans-serif', textBaseline: 'top' });
  for (let cell = 0; cell < columns * rows; cell++) {
    const [column, row] = [cell % columns, Math.floor(cell / columns)];
    const label = [`${String.fromCharCode(65 + column)}${row + 1}`, column * width + 3, row * height + 3] as const;
    Object.assign(context, { strokeStyle: MARK_COLOUR, lineWidth: 1 }).strokeRect(
      column * width,
      row * height,
      width,
      height,
    );
    Object.assign(context, { strokeStyle: '#fff', lineWidth: 3 }).strokeText(...label);
    Object.assign(context, { fillStyle: MARK_COLOUR }).fillText(...label);
  }
}

/** A ring, which leaves the point itself to be seen. */
function drawMark(context: OffscreenCanvasRenderingContext2D, { x, y }: Point): void {
  context.arc(x, y, 16, 0, 2 * Math.PI);
  Object.assign(context, { strokeStyle: '#fff', lineWidth: 7 }).stroke();
  Object.assign(context, { strokeStyle: MARK_COLOUR, lineWidth: 3 }).stroke();
}

/** Draws an area of a screenshot, given in CSS pixels, with `longest` pixels on its longer edge. */
function drawArea(image: ImageBitmap, { x, y, width, height }: Box, longest: number) {
  const [density, zoom] = [densityOf(image), longest / Math.max(width, height)];
  const context = newCanvas(width * zoom, height * zoom);
  context.imageSmoothingQuality = 'high';
  context.drawImage(
    image,
    x * density,
    y * density,
    width * density,
    height * density,
    0,
    0,
    width * zoom,
    height * zoom,
  );
  return { context, zoom };
}

/** Makes a model's picture from a screenshot of the viewport. */
export async function drawGlance(
  screenshot: string,
  { area, grid, point }: GlanceRequest & { area: Box },
  secrets: Box[],
): Promise<Pick<Glance, 'png' | 'patch'>> {
  const image = await decode(screenshot);
  const { context, zoom } = drawArea(image, area, PICTURE_PIXELS);
  const inPicture = ({ x, y }: Point): Point => ({ x: (x - area.x) * zoom, y: (y - area.y) * zoom });
  context.fillStyle = '#888';
  for (const secret of secrets) {
    const { x, y } = inPicture(secret);
    context.fillRect(x - 1, y - 1, secret.width * zoom + 2, secret.height * zoom + 2);
  }
  if (grid) drawGrid(context, grid);
  if (point) drawMark(context, inPicture(point));
  const { base64: png } = await encode(context, { format: 'png' });
  if (!point) return { png };
  const { size, samples } = PATCH;
  const around = { x: point.x - size / 2, y: point.y - size / 2, width: size, height: size };
  const { data } = drawArea(image, around, samples).context.getImageData(0, 0, samples, samples);
  return { png, patch: [...data].filter((_, index) => index % 4 < 3) };
}
