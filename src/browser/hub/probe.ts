import type { OutputOf } from '../../contract/index.ts';
import type { Link } from '../link.ts';
import { wake } from './wake.ts';

const MAX_TEXT_CHARS = 200_000;

/** It takes the whole gesture, so that the page's own listeners further in see none of it, and removes itself. */
const COVER = `{
  const cover = document.documentElement.appendChild(document.createElement('div'));
  cover.style.cssText = 'position:fixed;inset:0 auto auto 0;width:8px;height:8px;z-index:2147483647';
  for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click'])
    cover.addEventListener(type, (event) => (event.preventDefault(), event.stopPropagation()));
  globalThis.wasClicked = new Promise((resolve) => {
    cover.addEventListener('click', ({ isTrusted }) => resolve(isTrusted));
    setTimeout(() => resolve(false), 10000);
  }).finally(() => cover.remove());
  document.elementFromPoint(4, 4) === cover;
}`;

/** Reads and pictures a tab that no round holds, without showing it. */
export async function probe(
  { cdp }: Link,
  targetId: string,
  clicks: boolean,
  ms: number,
): Promise<OutputOf<'tab.probe'>> {
  const { sessionId } = await cdp.call('Target.attachToTarget', { targetId, flatten: true });
  const send = (method: string, params: object) => cdp.call(method, params, sessionId, ms);
  try {
    await wake(cdp, sessionId, ms);
    const world = await send('Page.createIsolatedWorld', { frameId: targetId, worldName: 'surf-probe' });
    const evaluate = async (expression: string) => {
      const params = { expression, contextId: world.executionContextId, returnByValue: true, awaitPromise: true };
      return (await send('Runtime.evaluate', params)).result.value;
    };
    // Under a modal dialog the cover would not be what is hit.
    const mayClick = clicks && (await evaluate(COVER));
    for (const type of mayClick ? ['mousePressed', 'mouseReleased'] : [])
      await send('Input.dispatchMouseEvent', { type, x: 4, y: 4, button: 'left', clickCount: 1 });
    return {
      clicked: !!mayClick && (await evaluate('wasClicked')) === true,
      url: await evaluate('location.href'),
      text: await evaluate(`(document.body?.innerText ?? '').slice(-${MAX_TEXT_CHARS})`),
      screenshot_png_base64: (await send('Page.captureScreenshot', { format: 'png' })).data,
    };
  } finally {
    cdp.tell('Target.detachFromTarget', { sessionId });
  }
}
