import type { Frame } from 'playwright-core';
import { leftClick } from '../../src/browser/cdp-page.ts';
import type { Point } from '../../src/browser/injected/dom/hit-test.ts';
import type { Aim, Purpose } from '../../src/browser/injected/tools/pointer.ts';
import type { ErrorCode } from '../../src/base/error-codes.ts';
import { failureOf, SurfError } from '../../src/base/errors.ts';
import { poll } from '../../src/base/poll.ts';
import type { ElementInput } from '../../src/contract/page/fields.ts';
import { unlessNavigated } from './run-action.ts';
import type { PageCall } from './page-call.ts';
import { locate, queryOf, type Located } from './element.ts';
import { pointInTab } from './frame-points.ts';

/** How long to retry, since an element may be about to appear, or an overlay to go. */
const GRACE_MS = 1000;
const RETRY_MS = 50;
const FIRST_DRAW_MS = 3000;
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

/** Aims at an element in a frame, and scrolls until it is clear of whatever the outer frames have in front of it. */
async function aimInFrame(call: PageCall, target: Located, purpose: Purpose): Promise<Aim> {
  const { tab, page } = call;
  const { frame, query } = target;
  // Input is routed to a frame by where it was last drawn.
  const drawn = (): Promise<void> => tab.script(page.mainFrame(), 'nextPaint');
  let covered: string | undefined;
  for (const place of [undefined, 'center', 'end', 'start'] as const) {
    if (place) await tab.script(frame, 'scrollToPlace', query, place);
    await drawn();
    const aim = await tab.script(frame, 'aim', query, purpose);
    const found = await pointInTab(frame, [{ x: aim.x, y: aim.y }, ...aim.others]);
    if ('x' in found) return { ...aim, ...found, scrolled: aim.scrolled || !!place };
    await tab.script(frame, 'confirmPress');
    covered ??= `${aim.what} is in a frame that is covered by ${found.cover}.`;
  }
  throw new SurfError('element_covered', covered!);
}

/** Finds where the pointer must be. Unless it is to hover, the page is guarded until `confirmPress`. */
export function aimAt(call: PageCall, target: PointerTarget, purpose: Purpose): Promise<Aim> {
  const { tab, page } = call;
  return retryBriefly(call, () => {
    if ('point' in target) return tab.script(target.frame, 'aimAtPoint', target.point, purpose);
    if (target.frame !== page.mainFrame()) return aimInFrame(call, target, purpose);
    return tab.script(target.frame, 'aim', target.query, purpose);
  });
}

export function warnOfRaising({ pressRaises, warn }: PageCall): void {
  if (pressRaises)
    warn("This needs the mouse, which raises the window of a front tab. A session's own tab is never one.");
}

/** Moves the mouse to a point until the frame there feels it. Chrome drops a frame's input until it has been drawn. */
async function enterFrame({ tab, page, signal }: PageCall, frame: Frame, { x, y }: Point): Promise<void> {
  const isInside = (): Promise<boolean> => page.mouse.move(x, y).then(() => tab.script(frame, 'isHovered'));
  await poll(isInside, { timeoutMs: FIRST_DRAW_MS, intervalMs: RETRY_MS, signal });
}

interface Press {
  button?: 'left' | 'middle' | 'right';
  dbl?: boolean;
  trusted?: boolean;
}

/** Clicks a target. `beforePress` is given the element's description, and is waited for. */
export async function clickOn(
  call: PageCall,
  target: PointerTarget,
  beforePress: (what: string) => void | Promise<void>,
  press: Press = {},
): Promise<void> {
  const { tab, page } = call;
  const { button = 'left', dbl, trusted } = press;
  const isPlain = button === 'left' && !dbl && !trusted;
  const isByKey = isPlain && call.pressRaises && 'query' in target;
  const aiming = aimAt(call, target, isPlain && !isByKey ? 'click' : 'press');
  // This follows the aim at once, since a call that comes after the press waits until the page has been drawn again.
  const landing = tab.script(target.frame, 'pressLands').catch(() => false);
  let hasLanded = false;
  void landing.then((landed) => (hasLanded = landed));
  const { x, y, what, modifiers } = await aiming;
  await beforePress(what);
  if (isByKey) {
    const events = await tab.script(target.frame, 'armKeyClick', target.query);
    call.signal.throwIfAborted();
    await Promise.all(events.map((event) => tab.send('Input.dispatchKeyEvent', event)));
    return unlessNavigated(tab.script(target.frame, 'confirmKeyClick'));
  }
  if (!trusted) warnOfRaising(call);
  if ('query' in target && target.frame !== page.mainFrame()) await enterFrame(call, target.frame, { x, y });
  if (modifiers) await leftClick(tab.send.bind(tab), { x, y }, modifiers);
  else await page.mouse.click(x, y, { button, clickCount: dbl ? 2 : 1 });
  if (hasLanded) return;
  const confirmed = unlessNavigated(tab.script(target.frame, 'confirmPress'));
  await Promise.race([confirmed, landing.then((landed) => (landed ? undefined : confirmed))]);
}
