import type { Observation, SeenControl } from '../../../../contract/page/observation.ts';
import { children } from '../../dom/flat-tree.ts';
import { sleep } from '../../dom/sleep.ts';
import { isVisible } from '../../dom/visibility.ts';
import { FIELDS } from '../aria.ts';
import { encode, newCanvas } from '../read/images.ts';

const MAX_TILES = 16;
const COLUMNS = 4;
const [ICON_PX, TILE_PX, CAPTION_PX] = [96, 144, 24];
const LOAD_MS = 1000;
/** A larger picture is a photograph or a banner, and so is the page's content and no icon. */
const MAX_ICON_PX = 128;
const SVG_STYLES =
  'fill fill-rule fill-opacity stroke stroke-width stroke-linecap stroke-linejoin opacity color display';

type Canvas = OffscreenCanvasRenderingContext2D;
type Painter = (canvas: Canvas) => void | Promise<void>;

async function paintImage(canvas: Canvas, source: string | HTMLImageElement): Promise<void> {
  const image = typeof source === 'string' ? Object.assign(new Image(), { src: source }) : source;
  await Promise.race([image.decode(), sleep(LOAD_MS)]);
  const scale = ICON_PX / Math.max(image.naturalWidth, image.naturalHeight);
  const [width, height] = [image.naturalWidth * scale, image.naturalHeight * scale];
  canvas.drawImage(image, (ICON_PX - width) / 2, (ICON_PX - height) / 2, width, height);
}

/** An SVG as an image of its own, with the styles and the symbols that it gets from the page. */
function svgAddress(svg: SVGSVGElement): string {
  const copy = svg.cloneNode(true) as SVGSVGElement;
  const copies = [copy, ...copy.querySelectorAll<SVGElement>('*')];
  for (const [index, original] of [svg, ...svg.querySelectorAll('*')].entries()) {
    const style = getComputedStyle(original);
    for (const name of SVG_STYLES.split(' ')) copies[index]!.style.setProperty(name, style.getPropertyValue(name));
    const id = original instanceof SVGUseElement && /^#(.+)/.exec(original.href.baseVal)?.[1];
    const symbol = id && ((svg.getRootNode() as Document).getElementById(id) ?? document.getElementById(id));
    if (symbol) copy.appendChild(document.createElementNS(svg.namespaceURI, 'defs')).append(symbol.cloneNode(true));
  }
  const { width, height } = svg.getBoundingClientRect();
  for (const [name, value] of Object.entries({ width, height })) copy.setAttribute(name, String(value));
  return `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(copy))}`;
}

const glyphPainter =
  (glyph: string, { fontWeight, fontFamily, color }: CSSStyleDeclaration): Painter =>
  (canvas) => {
    const font = `${fontWeight} ${ICON_PX * 0.8}px ${fontFamily}`;
    Object.assign(canvas, { font, fillStyle: color, textAlign: 'center', textBaseline: 'middle' });
    canvas.fillText(glyph, ICON_PX / 2, ICON_PX / 2, ICON_PX);
  };

/** How to draw the first icon in an element: an SVG, an image, a background, a mask or a font's glyph. */
function painterOf(element: Element): Painter | undefined {
  if (!isVisible(element)) return undefined;
  const { width, height } = element.getBoundingClientRect();
  const isSmall = Math.max(width, height) <= MAX_ICON_PX;
  if (element instanceof SVGSVGElement)
    return isSmall ? (canvas) => paintImage(canvas, svgAddress(element)) : undefined;
  if (element instanceof HTMLImageElement) return isSmall ? (canvas) => paintImage(canvas, element) : undefined;
  for (const pseudo of ['::before', '::after', null]) {
    const style = getComputedStyle(element, pseudo);
    const glyph = pseudo
      ? /^"(.+?)"/u.exec(style.content)?.[1]
      : element.childElementCount === 0 && element.textContent;
    if (glyph && /^\s*\S{1,4}\s*$/u.test(glyph)) return glyphPainter(glyph.trim(), style);
    const url = /url\("((?:[^"\\]|\\.)+)"\)/.exec(`${style.maskImage} ${style.backgroundImage}`)?.[1];
    // A background that is moved is one cell of a sheet of many icons.
    if (url && isSmall && !style.backgroundPosition.includes('-'))
      return (canvas) => paintImage(canvas, url.replaceAll('\\"', '"'));
  }
  return children(element).map(painterOf).find(Boolean);
}

/** Draws an element's icon on a ground that contrasts with it. Undefined if it is blank, or the page may not read it. */
async function tileOf(element: Element): Promise<OffscreenCanvas | undefined> {
  const canvas = newCanvas(ICON_PX, ICON_PX);
  let [ink, light] = [0, 0];
  try {
    await painterOf(element)?.(canvas);
    const { data } = canvas.getImageData(0, 0, ICON_PX, ICON_PX);
    for (let at = 0; at < data.length; at += 4) {
      ink += data[at + 3]!;
      light += (data[at + 3]! * (data[at]! + data[at + 1]! + data[at + 2]!)) / (3 * 255);
    }
  } catch {
    return undefined;
  }
  Object.assign(canvas, {
    globalCompositeOperation: 'destination-over',
    fillStyle: light > ink * 0.7 ? '#222' : '#fff',
  });
  canvas.fillRect(0, 0, ICON_PX, ICON_PX);
  return ink > 0 ? canvas.canvas : undefined;
}

/** Draws one sheet of the icons of the controls that have no name, each above its ref, and marks those controls. */
export async function drawIcons(
  controls: SeenControl[],
  elementOf: (ref: string) => Element,
): Promise<Observation['icons']> {
  const unnamed = controls.filter(({ name, role }) => !FIELDS.has(role) && !/[\p{L}\p{N}]/u.test(name));
  const drawn = await Promise.all(unnamed.slice(0, MAX_TILES * 4).map(({ ref }) => tileOf(elementOf(ref))));
  const tiles = drawn.flatMap((image, index) => (image ? { image, control: unnamed[index]! } : [])).slice(0, MAX_TILES);
  const counts = { tiles: tiles.length, skipped: unnamed.length - tiles.length };
  if (tiles.length === 0) return { png: null, ...counts };

  const sheet = newCanvas(Math.min(COLUMNS, tiles.length) * TILE_PX, Math.ceil(tiles.length / COLUMNS) * TILE_PX);
  sheet.fillStyle = '#fff';
  sheet.fillRect(0, 0, sheet.canvas.width, sheet.canvas.height);
  Object.assign(sheet, { font: `bold ${CAPTION_PX}px sans-serif`, fillStyle: '#000', textAlign: 'center' });
  for (const [index, { image, control }] of tiles.entries()) {
    const [x, y] = [(index % COLUMNS) * TILE_PX, Math.floor(index / COLUMNS) * TILE_PX + CAPTION_PX / 3];
    sheet.drawImage(image, x + (TILE_PX - ICON_PX) / 2, y);
    sheet.fillText(control.ref, x + TILE_PX / 2, y + ICON_PX + CAPTION_PX, TILE_PX);
    control.tile = true;
  }
  return { png: (await encode(sheet, { format: 'png' })).base64, ...counts };
}
