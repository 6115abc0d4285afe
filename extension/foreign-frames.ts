import { FOREIGN_FRAME } from '../src/contract/extension-protocol.ts';
import { groupedTabs } from './group.ts';
import { log, messageOf } from './log.ts';
import { storedTabs } from './storage.ts';
import { cdpError } from './targets.ts';

/** Chrome's words for a tab that has another extension's page in one of its frames. They are not translated. */
const REFUSAL = 'Cannot access a chrome-extension:// URL of different extension';
/** A session outlives a frame that was already loading when we attached, and cannot be ended while that is there. */
const STILL_ATTACHED = 'Another debugger is already attached';
const ATTEMPTS = 8;
/** The time that an emptied frame gets to unload its page. */
const UNLOAD_MS = 60;
/** How long focus events are withheld: long enough to send a prompt. */
const MUTE_MS = 30_000;
const SCRIPT_MS = 500;

export const isForeignFrameError = (error: unknown): boolean => messageOf(error).includes(REFUSAL);

const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Runs in each frame of the page, and empties the frames that show an extension's page. They are not removed, since
 * their extension would put them back, and `srcdoc` overrides any later `src`.
 */
function emptyFrames(muteMs: number, isEviction: boolean): void {
  const roots: ParentNode[] = [document];
  for (const root of roots) {
    for (const element of root.querySelectorAll('*')) {
      const shadow = element instanceof HTMLElement && chrome.dom.openOrClosedShadowRoot(element);
      if (shadow) roots.push(shadow);
      const address = element.getAttribute('src') ?? element.getAttribute('data');
      if (!address?.startsWith('chrome-extension:')) continue;
      if (element instanceof HTMLIFrameElement) element.srcdoc = '';
      else if (element.matches('frame, embed, object')) element.remove();
    }
  }
  // An extension that comes back to the same document makes a new frame whenever a field gets the focus.
  const world = globalThis as { wasEvicted?: boolean };
  for (const type of isEviction && world.wasEvicted ? ['focus', 'focusin'] : [])
    addEventListener(type, (event) => event.stopPropagation(), { capture: true, signal: AbortSignal.timeout(muteMs) });
  world.wasEvicted ||= isEviction;
}

/** Whether surf may change the tab: it opened it, and it is a round's or is not in front of the person. */
async function isOurs(tabId: number): Promise<boolean> {
  if (!(await storedTabs('opened')).includes(tabId)) return false;
  const { active, windowId } = await chrome.tabs.get(tabId);
  return !active || (await groupedTabs()).includes(tabId) || !(await chrome.windows.get(windowId)).focused;
}

async function clear(tabId: number, isEviction: boolean): Promise<void> {
  const clearing = chrome.scripting
    .executeScript({
      target: { tabId, allFrames: true },
      injectImmediately: true,
      func: emptyFrames,
      args: [MUTE_MS, isEviction],
    })
    .catch((error: unknown) => log('error', `Could not clear tab ${tabId}: ${messageOf(error)}`));
  // A page that hangs never runs the script, and other tabs are waiting to attach.
  await Promise.race([clearing, pause(SCRIPT_MS)]);
}

/**
 * Attaches the debugger. Chrome refuses that, and ends a session (an eviction), while any frame of the tab shows another
 * extension's page, as a password manager's menu does. In a tab of ours such frames are emptied.
 */
export async function attachPastForeignFrames(tabId: number, wasEvicted: boolean): Promise<void> {
  if (wasEvicted && (await isOurs(tabId))) await clear(tabId, true);
  for (let attempt = 1; ; attempt++) {
    try {
      return await chrome.debugger.attach({ tabId }, '1.3');
    } catch (error) {
      if (attempt < ATTEMPTS && messageOf(error).startsWith(STILL_ATTACHED)) {
        await chrome.debugger.detach({ tabId }).catch(() => {});
        continue;
      }
      if (!isForeignFrameError(error)) throw error;
    }
    if (attempt === ATTEMPTS || !(await isOurs(tabId)))
      throw cdpError(FOREIGN_FRAME, `Another extension has a frame in tab ${tabId}, so Chrome keeps surf out of it.`);
    await clear(tabId, false);
    await pause(UNLOAD_MS);
  }
}
