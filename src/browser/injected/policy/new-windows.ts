import { originRefusalOf, type OriginRules } from '../../../base/origins.ts';
import { afterListeners } from '../dom/after-listeners.ts';
import { BLANK_PREFIX, type WantedWindow } from './types.ts';

/*
 * An extension cannot pause a new tab before its first request. So the page opens each new window blank, and loads it
 * only when the hub has said that it is guarded.
 */

export interface WindowHooks {
  origins: OriginRules[];
  /** Aborts when the page is to behave as usual again. */
  stopped: AbortSignal;
  /** Whether the window may load. */
  ask: (wanted: WantedWindow) => Promise<boolean>;
  replace: <Owner extends object, Name extends keyof Owner>(
    owner: Owner,
    name: Name,
    make: (own: Owner[Name]) => Owner[Name],
  ) => void;
}

type Link = HTMLAnchorElement | HTMLAreaElement;

const isLink = (node: unknown): node is Link =>
  (node instanceof HTMLAnchorElement || node instanceof HTMLAreaElement) && /^https?:/.test(node.href);

function isNewWindow(target: string): boolean {
  const namesFrame = document.querySelector(`:is(iframe, frame)[name="${CSS.escape(target)}"]`);
  return !/^(_self|_top|_parent|)$/i.test(target) && target !== window.name && !namesFrame;
}

const orBaseTarget = (own: string): string =>
  own || (document.querySelector<HTMLBaseElement>('base[target]')?.target ?? '');

/** Has a form that would be sent to a new window use its own. Its data could not follow a window that loads later. */
function keepInWindow(element: Element, attribute: string): void {
  const target = element.getAttribute(attribute);
  if (!isNewWindow(orBaseTarget(target ?? ''))) return;
  element.setAttribute(attribute, '_self');
  setTimeout(() => (target === null ? element.removeAttribute(attribute) : element.setAttribute(attribute, target)));
}

export function holdNewWindows({ origins, stopped, ask, replace }: WindowHooks): void {
  const ownOpen = window.open.bind(window);

  function open(address: string | URL = '', target = '_blank', features = ''): Window | null {
    const url = address === '' ? 'about:blank' : new URL(address, document.baseURI).href;
    if (!isNewWindow(target || '_blank') || !/^(https?|about):/.test(url)) return ownOpen(address, target, features);
    const token = Math.random().toString(36).slice(2);
    if (originRefusalOf(origins, url)) {
      void ask({ token, url }).then((mayLoad) => mayLoad && ownOpen(url, target, features));
      return null;
    }
    const linked = features.replaceAll(/\bno(opener|referrer)\b(=\w*)?/gi, '');
    const opened = ownOpen(BLANK_PREFIX + token, target, linked);
    if (!opened) return null;
    void ask({ token, url }).then((mayLoad) => {
      if (!mayLoad) return opened.close();
      if (!url.startsWith('about:')) opened.location.replace(url);
      // Only its opener may navigate a window, so the tie is cut last.
      if (linked !== features) opened.opener = null;
    });
    return linked === features ? opened : null;
  }

  function onClick(event: Event): void {
    const link = event.composedPath().find(isLink);
    if (!link || !(event instanceof MouseEvent) || event.button > 1) return;
    afterListeners(event, () => {
      const target = orBaseTarget(link.target);
      const isForced = event.button === 1 || event.ctrlKey || event.metaKey || event.shiftKey;
      const isSaved = link.hasAttribute('download') && link.origin === location.origin;
      if (isSaved || !(isForced || isNewWindow(target))) return;
      event.preventDefault();
      open(link.href, isForced ? '_blank' : target, link.relList.contains('opener') ? '' : 'noopener');
    });
  }

  function onSubmit({ target: form, submitter }: SubmitEvent): void {
    if (submitter?.hasAttribute('formtarget')) keepInWindow(submitter, 'formtarget');
    else keepInWindow(form as Element, 'target');
  }

  /** A click on a link that is in no document, or in a closed shadow tree, never shows at the window. */
  function watchUnseen(node: unknown): void {
    if (isLink(node) && node.getRootNode() !== document) node.addEventListener('click', onClick, listening);
  }

  const listening = { capture: true, signal: stopped };
  addEventListener('click', onClick, listening);
  addEventListener('auxclick', onClick, listening);
  addEventListener('submit', onSubmit, listening);
  replace(window, 'open', () => open);
  replace(
    HTMLFormElement.prototype,
    'submit',
    (own) =>
      function (this: HTMLFormElement) {
        keepInWindow(this, 'target');
        own.call(this);
      },
  );
  replace(
    HTMLElement.prototype,
    'click',
    (own) =>
      function (this: HTMLElement) {
        watchUnseen(this);
        own.call(this);
      },
  );
  replace(
    EventTarget.prototype,
    'dispatchEvent',
    (own) =>
      function (this: EventTarget | undefined, event: Event) {
        watchUnseen(this);
        // An event that cannot be cancelled would open its window whatever a listener does.
        if (isLink(this) && event.type === 'click' && !event.cancelable) keepInWindow(this, 'target');
        return own.call(this ?? window, event);
      },
  );
}
