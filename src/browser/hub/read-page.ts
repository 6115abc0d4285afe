import type { OutputOf } from '../../contract/index.ts';
import type { Link } from '../links/link.ts';
import { evaluateIsolated, withSession } from '../links/isolated-world.ts';
import { wake } from './wake.ts';
import type { Send } from '../cdp-types.ts';

const MAX_TEXT_CHARS = 200_000;

/** Adds a hidden button that tests input. A key clicks it, since a mouse press would raise the window. */
const BUTTON = `{
  const [focused, button] = [document.activeElement, document.createElement('button')];
  document.documentElement.appendChild(button).style.cssText = 'position:fixed;inset:0 auto auto 0;opacity:0';
  for (const type of ['keydown', 'keypress', 'keyup', 'click']) button.addEventListener(type, (event) => event.stopPropagation());
  globalThis.wasClicked = new Promise((resolve) => {
    button.addEventListener('click', ({ isTrusted }) => resolve(isTrusted));
    setTimeout(() => resolve(false), 10000);
  }).finally(() => setTimeout(() => (button.remove(), focused?.focus())));
  // Should the page take the focus back, the key must not reach its composer.
  const guard = (event) => event.key === 'Enter' && button.isConnected && event.target !== button &&
    (event.preventDefault(), event.stopImmediatePropagation());
  addEventListener('keydown', guard, true);
  wasClicked.then(() => removeEventListener('keydown', guard, true));
  button.focus();
  document.activeElement === button;
}`;
const ENTER = { key: 'Enter', code: 'Enter', windowsVirtualKeyCode: 13 };

const evaluatorFor = (send: Send, targetId: string) => async (expression: string) =>
  (await evaluateIsolated(send, targetId, 'surf-probe', expression)).result.value;

/** Reads a tab that no round holds and takes its screenshot, without showing it. */
export function probe({ cdp }: Link, targetId: string, clicks: boolean, ms: number): Promise<OutputOf<'tab.probe'>> {
  return withSession(cdp, targetId, async (sessionId) => {
    const send = cdp.sender(sessionId, ms);
    const evaluate = evaluatorFor(send, targetId);
    await wake(cdp, sessionId, ms);
    // Under a modal dialog the button cannot have the focus.
    const mayClick = clicks && (await evaluate(BUTTON));
    for (const key of mayClick ? ([{ type: 'keyDown', text: '\r' }, { type: 'keyUp' }] as const) : [])
      await send('Input.dispatchKeyEvent', { ...ENTER, ...key });
    return {
      clicked: !!mayClick && (await evaluate('wasClicked')) === true,
      url: await evaluate('location.href'),
      text: await evaluate(`(document.body?.innerText ?? '').slice(-${MAX_TEXT_CHARS})`),
      screenshot_png_base64: (await send('Page.captureScreenshot', { format: 'png' })).data,
    };
  });
}

/** The text that a tab shows. Nothing in it is changed or woken. */
export function readPage({ cdp }: Link, targetId: string, maxChars: number, ms: number): Promise<OutputOf<'tab.text'>> {
  const text = `(document.body?.innerText ?? '').slice(0, ${maxChars})`;
  return withSession(cdp, targetId, (sessionId) => {
    const evaluate = evaluatorFor(cdp.sender(sessionId, ms), targetId);
    return evaluate(`({ url: location.href, title: document.title, text: ${text} })`);
  });
}
