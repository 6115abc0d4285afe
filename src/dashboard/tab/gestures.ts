import type { Gesture } from '../../contract/tabs/live-view.ts';

const MAX_TEXT_CHARS = 10_000;
const buttons = ['left', 'middle', 'right'] as const;

type Modified = Pick<MouseEvent, 'altKey' | 'ctrlKey' | 'metaKey' | 'shiftKey'>;

export interface Size {
  width: number;
  height: number;
}

const modifiersOf = ({ altKey, ctrlKey, metaKey, shiftKey }: Modified): number =>
  (altKey ? 1 : 0) | (ctrlKey ? 2 : 0) | (metaKey ? 4 : 0) | (shiftKey ? 8 : 0);

/** A mouse event's position in the remote tab's pixels. The picture of that tab is scaled to the window. */
function pointOf(event: MouseEvent, page: Size): { x: number; y: number; modifiers: number } {
  const picture = (event.target as Element).getBoundingClientRect();
  return {
    x: ((event.clientX - picture.left) * page.width) / picture.width,
    y: ((event.clientY - picture.top) * page.height) / picture.height,
    modifiers: modifiersOf(event),
  };
}

export function mouseGesture(event: MouseEvent, page: Size): Gesture {
  const point = pointOf(event, page);
  if (event.type === 'mousemove')
    return { type: 'mousemove', ...point, button: event.buttons & 1 ? 'left' : 'none', clicks: 0 };
  const type = event.type as 'mousedown' | 'mouseup';
  return { type, ...point, button: buttons[event.button] ?? 'none', clicks: Math.min(3, event.detail) };
}

export function wheelGesture(event: WheelEvent, page: Size): Gesture {
  return { type: 'wheel', ...pointOf(event, page), dx: event.deltaX, dy: event.deltaY };
}

/** Whether a key is part of a paste, an accent or an input method. This browser handles those, and sends the text. */
export function yieldsText(event: KeyboardEvent): boolean {
  const { key, ctrlKey, metaKey, shiftKey, altKey } = event;
  const isPaste = ((ctrlKey || metaKey) && key.toLowerCase() === 'v') || (shiftKey && key === 'Insert');
  // AltGr and Option make characters such as @, which the tab would take for shortcuts.
  const isAlternate = (altKey || event.getModifierState('AltGraph')) && key.length === 1;
  return isPaste || isAlternate || event.isComposing || ['Dead', 'Process', 'Unidentified'].includes(key);
}

export function keyGesture(event: KeyboardEvent): Gesture {
  const { type, key, code, keyCode } = event;
  return { type: type as 'keydown' | 'keyup', key, code, key_code: keyCode, modifiers: modifiersOf(event) };
}

/** Cuts text into pieces that the engine accepts, between whole characters, which are up to two units long. */
export function textGestures(text: string): Gesture[] {
  const pieces = text.match(new RegExp(`.{1,${MAX_TEXT_CHARS / 2}}`, 'gsu')) ?? [];
  return pieces.map((piece) => ({ type: 'text', text: piece }));
}
