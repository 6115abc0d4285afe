import type { Frame } from 'playwright-core';
import { isForeignKey } from './keys.ts';
import type { PageCall } from './page-call.ts';
import { unlessNavigated } from './run-action.ts';

const ENTER = { key: 'Enter', code: 'Enter', windowsVirtualKeyCode: 13 };
/** The key that a page sees while an input method, such as the emoji picker, enters text. */
const PROCESS = { key: 'Process', windowsVirtualKeyCode: 229 };
/** An emoji, which may be several code points, or any one code point. */
const KEYSTROKE = new RegExp(String.raw`\p{RGI_Emoji}|[\s\S]`, 'gv');

/** Presses Enter. A tab that this opens stays in the background, as after a click. */
async function pressEnter({ tab, page }: PageCall, frame: Frame): Promise<void> {
  const modifiers = await unlessNavigated(tab.script(frame, 'armEnter'));
  if (!modifiers) return page.keyboard.press('Enter');
  await tab.send('Input.dispatchKeyEvent', { ...ENTER, type: 'keyDown', text: '\r', unmodifiedText: '\r', modifiers });
  await tab.send('Input.dispatchKeyEvent', { ...ENTER, type: 'keyUp' });
}

/** Presses a key that `chordOf` has spelt. `frame` is the one that has the focus. */
export async function pressKey(call: PageCall, frame: Frame, chord: string): Promise<void> {
  if (chord === 'Enter') return pressEnter(call, frame);
  if (!isForeignKey(chord)) return call.page.keyboard.press(chord);
  // Playwright would insert the character with no key event.
  await call.tab.send('Input.dispatchKeyEvent', { type: 'keyDown', key: chord, text: chord, unmodifiedText: chord });
  await call.tab.send('Input.dispatchKeyEvent', { type: 'keyUp', key: chord });
}

/** Types a text in any script, with a key's events for each character. */
export async function typeText(call: PageCall, frame: Frame, text: string): Promise<void> {
  const { tab, page, signal } = call;
  for (const [stroke] of text.matchAll(KEYSTROKE)) {
    signal.throwIfAborted();
    if (stroke === '\n') await pressEnter(call, frame);
    else if (isForeignKey(stroke)) await pressKey(call, frame, stroke);
    else if (stroke.length === 1) await page.keyboard.type(stroke);
    else {
      await tab.send('Input.dispatchKeyEvent', { ...PROCESS, type: 'rawKeyDown' });
      await page.keyboard.insertText(stroke);
      await tab.send('Input.dispatchKeyEvent', { ...PROCESS, type: 'keyUp' });
    }
  }
}
