import { useEffect, useRef, useState, type KeyboardEvent, type MouseEvent, type ReactNode } from 'react';
import type { UpdateOf } from '../../contract/index.ts';
import { GestureQueue } from './gesture-queue.ts';
import { keyGesture, mouseGesture, textGestures, wheelGesture, yieldsText } from './gestures.ts';

export type Frame = UpdateOf<'tab.view'>;

/** The tab's picture under a clear text field, which gets keys, pastes and input methods as no picture can. */
export function Screen({ tabId, frame }: { tabId: number; frame: Frame }): ReactNode {
  const [queue] = useState(() => new GestureQueue(tabId));
  const glass = useRef<HTMLTextAreaElement>(null);
  const { width, height } = frame;

  // React's own wheel listener is passive, and could not keep this page from scrolling too.
  useEffect(() => {
    const leaving = new AbortController();
    function onWheel(event: WheelEvent): void {
      event.preventDefault();
      queue.add(wheelGesture(event, { width, height }));
    }
    glass.current?.addEventListener('wheel', onWheel, { passive: false, signal: leaving.signal });
    return () => leaving.abort();
  }, [queue, width, height]);

  const onMouse = ({ nativeEvent }: MouseEvent): void => queue.add(mouseGesture(nativeEvent, frame));

  function onKey({ nativeEvent: event, currentTarget }: KeyboardEvent<HTMLElement>): void {
    if (yieldsText(event)) return;
    event.preventDefault();
    if (event.key === 'Escape' && event.shiftKey) currentTarget.blur();
    else queue.add(keyGesture(event));
  }

  function passText(field: HTMLTextAreaElement): void {
    queue.add(...textGestures(field.value));
    field.value = '';
  }

  return (
    <div className="screen">
      <img src={`data:image/jpeg;base64,${frame.jpeg_base64}`} alt="What the tab shows" />
      <textarea
        ref={glass}
        aria-label="The live tab. Shift and Escape leaves it."
        autoCapitalize="off"
        autoComplete="off"
        spellCheck={false}
        onMouseDown={onMouse}
        onMouseUp={onMouse}
        onMouseMove={onMouse}
        onContextMenu={(event) => event.preventDefault()}
        onKeyDown={onKey}
        onKeyUp={onKey}
        onInput={({ nativeEvent, currentTarget }) => nativeEvent.isComposing || passText(currentTarget)}
        onCompositionEnd={({ currentTarget }) => passText(currentTarget)}
      />
    </div>
  );
}
