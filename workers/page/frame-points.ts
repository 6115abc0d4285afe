import type { Frame } from 'playwright-core';
import type { Point } from '../../src/browser/injected/dom/hit-test.ts';

/** Runs in the page. Maps points of a frame to its owner's viewport, and names what covers the owner at each. */
function throughOwner(owner: HTMLElement, points: Point[]): (Point & { cover: string })[] {
  // How the owner is turned, skewed and mirrored. Its bounding box then gives its place, and any zoom.
  let matrix = new DOMMatrix();
  for (let box: Element | undefined = owner; box;) {
    const { rotate, scale, transform } = getComputedStyle(box);
    const turned = /^[-\d.]+deg$/.test(rotate) ? `rotate(${rotate})` : '';
    const scaled = scale === 'none' ? '' : `scale(${scale.split(' ').slice(0, 2).join()})`;
    matrix = new DOMMatrix(`${turned} ${scaled} ${transform === 'none' ? '' : transform}`.trim()).multiply(matrix);
    box = box.matches(':modal,:popover-open')
      ? undefined
      : (box.assignedSlot ?? box.parentElement ?? (box.parentNode as ShadowRoot).host);
  }
  const { a, b, c, d } = matrix;
  const { offsetWidth: width, offsetHeight: height } = owner;
  const [bounds, style] = [owner.getBoundingClientRect(), getComputedStyle(owner)];
  const zoomX = bounds.width / (Math.abs(a) * width + Math.abs(c) * height);
  const zoomY = bounds.height / (Math.abs(b) * width + Math.abs(d) * height);
  return points.map((point) => {
    const across = owner.clientLeft + Number.parseFloat(style.paddingLeft) + point.x - width / 2;
    const down = owner.clientTop + Number.parseFloat(style.paddingTop) + point.y - height / 2;
    const x = bounds.left + bounds.width / 2 + (a * across + c * down) * zoomX;
    const y = bounds.top + bounds.height / 2 + (b * across + d * down) * zoomY;
    const hit = Number.isFinite(x + y) && (owner.getRootNode() as Document).elementFromPoint(x, y);
    return {
      x,
      y,
      cover: hit === owner ? '' : hit ? hit.localName + (hit.id && `#${hit.id}`) : 'the edge of the page',
    };
  });
}

/** The first of a frame's points that no outer frame covers, in the tab's coordinates; or else what covers them. */
export async function pointInTab(frame: Frame, points: Point[]): Promise<Point | { cover: string }> {
  const parent = frame.parentFrame();
  if (!parent) return points[0]!;
  await using owner = await frame.frameElement();
  const mapped = await owner.evaluate(throughOwner, points);
  const free = mapped.flatMap(({ x, y, cover }) => (cover ? [] : { x, y }));
  return free.length > 0 ? pointInTab(parent, free) : { cover: mapped[0]!.cover };
}
