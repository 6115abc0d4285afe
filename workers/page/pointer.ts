import type { Frame } from 'playwright-core';
import type { Point } from '../../src/browser/injected/dom/hit-test.ts';
import type { Aim } from '../../src/browser/injected/tools/pointer.ts';
import { failureOf, SurfError, type ErrorCode } from '../../src/base/errors.ts';
import { poll } from '../../src/base/poll.ts';
import type { ElementInput } from '../../src/contract/page/fields.ts';
import { unlessNavigated } from './run-action.ts';
import type { PageCall } from './page-call.ts';
import { handleAt, locate, queryOf, type Located } from './element.ts';

/** How long to retry, since an element may be about to appear, or an overlay to go. */
const GRACE_MS = 1000;
const RETRY_MS = 50;
const TRANSIENT_ERRORS: ErrorCode[] = ['element_not_found', 'element_covered', 'element_unusable'];

export type PointerTarget = Located | { frame: Frame; point: Point };

/** Retries `attempt` for a moment while it fails in a way that may pass. */
export async function retryBriefly<Value>(
  { signal, timeoutMs }: PageCall,
  attempt: () => Promise<Value>,
): Promise<Value> {
  const found = await poll(attempt, {
    timeoutMs: Math.min(GRACE_MS, timeoutMs),
    intervalMs: RETRY_MS,
    until: () => true,
    retryOn: (error) => TRANSIENT_ERRORS.includes(failureOf(error).code),
    signal,
  });
  signal.throwIfAborted();
  return found;
}

export async function pointerTargetOf(call: PageCall, input: ElementInput & Partial<Point>): Promise<PointerTarget> {
  const { x, y } = input;
  if (x === undefined && y === undefined) return locate(call, input);
  if (x === undefined || y === undefined || queryOf(input))
    throw new SurfError('bad_usage', 'Give either an element, or both coordinates of a point.');
  return { frame: call.page.mainFrame(), point: { x, y } };
}

/** Converts a frame's point to the tab's coordinates. Throws if something in an outer frame covers it. */
async function inTab(frame: Frame, point: Point, what: string): Promise<Point> {
  const parent = frame.parentFrame();
  if (!parent) return point;
  await using owner = await frame.frameElement();
  const { cover, ...outer } = await owner.evaluate((element: Element, { x, y }) => {
    const [box, style] = [element.getBoundingClientRect(), getComputedStyle(element)];
    const scale = box.width / (element as HTMLElement).offsetWidth;
    const at = {
      x: box.left + (element.clientLeft + Number.parseFloat(style.paddingLeft) + x) * scale,
      y: box.top + (element.clientTop + Number.parseFloat(style.paddingTop) + y) * scale,
    };
    const hit = (element.getRootNode() as Document).elementFromPoint(at.x, at.y);
    return {
      ...at,
      cover: hit === element ? '' : hit ? hit.localName + (hit.id && `#${hit.id}`) : 'the edge of the page',
    };
  }, point);
  if (cover) throw new SurfError('element_covered', `${what} is in a frame that is covered by ${cover}.`);
  return inTab(parent, outer, what);
}

/** Finds where the pointer must be. With `toPress`, the page is guarded until `confirmPress`. */
export async function aimAt(call: PageCall, target: PointerTarget, toPress: boolean): Promise<Aim> {
  const { tab, page } = call;
  return retryBriefly(call, async () => {
    if ('point' in target) return { ...target.point, what: await tab.script(target.frame, 'describeAt', target.point) };
    // Only the browser can scroll the frames around another site's.
    if (target.frame !== page.mainFrame()) await showInFrame(call, target);
    const aim = await tab.script(target.frame, 'aim', target.query, toPress);
    return { ...aim, ...(await inTab(target.frame, { x: aim.x, y: aim.y }, aim.what)) };
  });
}

export function warnOfRaising({ pressRaises, warn }: PageCall): void {
  if (pressRaises)
    warn("This needs the mouse, which raises the window of a front tab. A session's own tab is never one.");
}

interface Press {
  button?: 'left' | 'middle' | 'right';
  dbl?: boolean;
  trusted?: boolean;
}

/** Clicks a target. `describe` is given the element's description just before the press. */
export async function clickOn(
  call: PageCall,
  target: PointerTarget,
  describe: (what: string) => void,
  press: Press = {},
): Promise<void> {
  const { tab, page } = call;
  const { button = 'left', dbl, trusted } = press;
  const isPlain = 'query' in target && button === 'left' && !dbl && !trusted;
  const { x, y, what, opensTab } = await aimAt(call, target, true);
  describe(what);
  if (isPlain && opensTab) {
    // A plain click would bring the new tab to the front.
    await tab.script(target.frame, 'focusLink', target.query);
    await page.keyboard.press('ControlOrMeta+Enter');
    return unlessNavigated(tab.script(target.frame, 'confirmPress'));
  }
  if (isPlain && call.pressRaises) {
    const { key, modifiers } = await tab.script(target.frame, 'armKeyClick', target.query);
    call.signal.throwIfAborted();
    await tab.send('Input.dispatchKeyEvent', { type: 'char', key, text: key, unmodifiedText: key, modifiers });
    return unlessNavigated(tab.script(target.frame, 'confirmKeyClick'));
  }
  if (!trusted) warnOfRaising(call);
  // This is asked before the press, since a call after it waits until the page has been drawn again.
  let hasLanded = false;
  tab.script(target.frame, 'pressLands').then(
    (landed) => (hasLanded = landed),
    () => {},
  );
  await page.mouse.click(x, y, { button, clickCount: dbl ? 2 : 1 });
  if (!hasLanded) await unlessNavigated(tab.script(target.frame, 'confirmPress'));
}

async function showInFrame(call: PageCall, target: Located): Promise<void> {
  const handle = await handleAt(call, target);
  if (await handle.isVisible()) await handle.scrollIntoViewIfNeeded({ timeout: call.timeoutMs });
  // Input is routed to a frame by where it was last drawn.
  await call.tab.script(call.page.mainFrame(), 'nextPaint');
}
