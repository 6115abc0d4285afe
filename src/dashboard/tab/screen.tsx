import {
  useEffect,
  useLayoutEffect,
  useRef,
  useState,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
} from 'react';
import type { UpdateOf } from '../../contract/index.ts';
import { IconButton } from '../ui/icon.tsx';
import { GestureQueue } from './gesture-queue.ts';
import { keyGesture, mouseGesture, textGestures, wheelGesture, yieldsText } from './gestures.ts';

const MAX_ZOOM = 5;

export type Frame = UpdateOf<'tab.view'>;

/** The tab's picture under a clear text field, which gets keys, pastes and input methods as no picture can. */
export function Screen({ tabId, frame }: { tabId: number; frame: Frame }): ReactNode {
  const [queue] = useState(() => new GestureQueue(tabId));
  const glass = useRef<HTMLTextAreaElement>(null);
  const pane = useRef<HTMLDivElement>(null);
  const [zoom, setZoom] = useState(1);
  const { width, height } = frame;

  // A sign-in form is in the middle of its page.
  useLayoutEffect(() => {
    const { scrollWidth, clientWidth, scrollHeight, clientHeight } = pane.current!;
    pane.current!.scrollTo((scrollWidth - clientWidth) / 2, (scrollHeight - clientHeight) / 2);
  }, [zoom]);

  // React's own wheel listener is passive, and could not keep this page from scrolling too.
  useEffect(() => {
    const leaving = new AbortController();
    function onWheel(event: WheelEvent): void {
      // A pinch on a touchpad, which zooms this page.
      if (event.ctrlKey) return;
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

  /** A finger's drag moves the zoomed picture, so scrolling the tab itself has buttons. */
  const scrollTab = (direction: 1 | -1): void =>
    queue.add({ type: 'wheel', x: width / 2, y: height / 2, modifiers: 0, dx: 0, dy: (direction * height) / 2 });

  return (
    <>
      <div className="screen-tools line">
        <IconButton icon="minus" label="Zoom out" onClick={() => setZoom(Math.max(1, zoom - 1))} />
        <output aria-label="Zoom" className="muted small">
          {zoom === 1 ? 'Fit' : `${zoom}×`}
        </output>
        <IconButton icon="plus" label="Zoom in" onClick={() => setZoom(Math.min(MAX_ZOOM, zoom + 1))} />
        <span className="grow" />
        <IconButton icon="up" label="Scroll the tab up" onClick={() => scrollTab(-1)} />
        <IconButton icon="down" label="Scroll the tab down" onClick={() => scrollTab(1)} />
      </div>
      <div className="screen-window" ref={pane}>
        <div
          className={zoom > 1 ? 'screen zoomed' : 'screen'}
          style={zoom > 1 ? { width: `${zoom * 100}%` } : undefined}
        >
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
      </div>
    </>
  );
}
