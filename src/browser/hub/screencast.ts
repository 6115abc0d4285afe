import type { Protocol } from 'devtools-protocol';
import type { UpdateOf } from '../../contract/index.ts';
import type { Gesture } from '../../contract/tabs/live-view.ts';
import type { CdpClient } from '../links/cdp-client.ts';
import type { Send } from '../cdp-types.ts';

/** The pause before a frame is acknowledged, which limits the frame rate. */
const FRAME_PACE_MS = 80;
/** The screencast's options. Without `sendLastFrame`, a change during an unacknowledged frame is never shown. */
const screencast = {
  format: 'jpeg',
  quality: 70,
  maxWidth: 1600,
  maxHeight: 1200,
  maxFramesInFlight: 1,
  sendLastFrame: true,
} as const;
const [CTRL, META] = [2, 4];
const buttonBits = { none: 0, left: 1, right: 2, middle: 4 };
const mouseTypes = { mousedown: 'mousePressed', mouseup: 'mouseReleased', mousemove: 'mouseMoved' } as const;

export type Picture = UpdateOf<'tab.view'>;

function sendGesture(send: Send, gesture: Gesture): Promise<void> {
  switch (gesture.type) {
    case 'text':
      return send('Input.insertText', { text: gesture.text });
    case 'wheel': {
      const { x, y, modifiers, dx, dy } = gesture;
      return send('Input.dispatchMouseEvent', { type: 'mouseWheel', x, y, modifiers, deltaX: dx, deltaY: dy });
    }
    case 'keydown':
    case 'keyup': {
      const { key, code, key_code: windowsVirtualKeyCode } = gesture;
      const type = gesture.type === 'keydown' ? 'keyDown' : 'keyUp';
      // A person at a Mac presses Command where a server's browser wants Control.
      const isForeign = gesture.modifiers & META && process.platform !== 'darwin';
      const modifiers = isForeign ? (gesture.modifiers & ~META) | CTRL : gesture.modifiers;
      const typed = key === 'Enter' ? '\r' : /^.$/u.test(key) ? key : undefined;
      const text = type === 'keyDown' && !(modifiers & (CTRL | META)) ? typed : undefined;
      return send('Input.dispatchKeyEvent', { type, key, code, windowsVirtualKeyCode, modifiers, text });
    }
    default: {
      const { x, y, modifiers, button, clicks: clickCount } = gesture;
      const type = mouseTypes[gesture.type];
      const buttons = type === 'mouseReleased' ? 0 : buttonBits[button];
      return send('Input.dispatchMouseEvent', { type, x, y, modifiers, button, buttons, clickCount });
    }
  }
}

/** A person's remote view of a tab: frames go out, and their mouse and keys come in. Neither is stored or logged. */
export class Viewer {
  private readonly ending = new AbortController();
  private url = '';
  /** Settles once the tab has taken the gestures sent so far. */
  private taken: Promise<void> = Promise.resolve();
  isShowing = false;

  constructor(
    private readonly cdp: CdpClient,
    private readonly sessionId: string,
  ) {}

  /** Streams frames until `signal` aborts, the tab goes, or `close` is called. */
  async show(onPicture: (picture: Picture) => void, signal: AbortSignal): Promise<void> {
    const { cdp, sessionId } = this;
    const stopListening = cdp.listen(({ method, params, sessionId: from }) => {
      if (method === 'Target.detachedFromTarget' && params.sessionId === sessionId) this.close();
      if (from !== sessionId) return;
      if (method === 'Page.frameNavigated' && !params.frame.parentId) this.url = params.frame.url;
      if (method === 'Page.screencastFrame') onPicture(this.pictureOf(params));
    });
    const over = AbortSignal.any([signal, cdp.ended, this.ending.signal]);
    try {
      await cdp.call('Page.enable', {}, sessionId);
      // A navigation event that arrives meanwhile has the newer URL.
      const { frameTree } = await cdp.call('Page.getFrameTree', {}, sessionId);
      this.url ||= frameTree.frame.url;
      await cdp.call('Emulation.setFocusEmulationEnabled', { enabled: true }, sessionId);
      await cdp.call('Page.startScreencast', screencast, sessionId);
      this.isShowing = true;
      if (!over.aborted) await new Promise((resolve) => over.addEventListener('abort', resolve));
    } finally {
      this.isShowing = false;
      // Detaching would fail a key that is on its way, and the rest of a password with it.
      await this.taken;
      stopListening();
      this.close();
    }
  }

  async act(gesture: Gesture): Promise<void> {
    const sent = sendGesture(this.cdp.sender(this.sessionId), gesture);
    this.taken = Promise.allSettled([this.taken, sent]).then(() => {});
    await sent;
  }

  close(): void {
    this.isShowing = false;
    this.ending.abort();
    this.cdp.tell('Target.detachFromTarget', { sessionId: this.sessionId });
  }

  private pictureOf({ data, metadata, sessionId: frame }: Protocol.Page.ScreencastFrameEvent): Picture {
    setTimeout(() => this.cdp.tell('Page.screencastFrameAck', { sessionId: frame }, this.sessionId), FRAME_PACE_MS);
    // A login page's query can hold codes that are as good as a password.
    const url = this.url.replace(/[?#].*/, '');
    return { jpeg_base64: data, width: metadata.deviceWidth, height: metadata.deviceHeight, url };
  }
}
