import { limitsOrigins, originRefusalOf } from '../../../base/origins.ts';
import { holdNewWindows, type WindowHooks } from './new-windows.ts';
import type { PageControl, PageTerms } from './types.ts';

/* Runs in the page's own world, for what request interception cannot see: new windows, sockets and the clipboard. */

declare const SURF_TERMS: PageTerms;

/** A hub that is silent for this long has gone, and the page is then the person's again. */
const ANSWER_MS = 10_000;

const { key, origins, mayReadClipboard, mayWriteClipboard } = SURF_TERMS;
const stopping = new AbortController();
const waiting = new Map<string, (mayLoad: boolean) => void>();

const refusal = (): DOMException => new DOMException("surf's policy does not allow this.", 'NotAllowedError');

/** Replaces a method until the script is stopped. A page may have wrapped ours by then, so ours stays and steps aside. */
const replace: WindowHooks['replace'] = (owner, name, make) => {
  const own = owner[name] as () => unknown;
  const ours = make(owner[name]) as () => unknown;
  const current = (): (() => unknown) => (stopping.signal.aborted ? own : ours);
  owner[name] = new Proxy(own, {
    apply: (_, self, args) => Reflect.apply(current(), self, args),
    construct: (_, args, newTarget) => Reflect.construct(current(), args, newTarget),
  }) as never;
};

const control: PageControl = {
  settle(token, mayLoad) {
    waiting.get(token)?.(mayLoad);
    waiting.delete(token);
  },
  stop() {
    stopping.abort();
    for (const token of waiting.keys()) control.settle(token, true);
  },
};

const ask: WindowHooks['ask'] = (wanted) =>
  new Promise((resolve) => {
    waiting.set(wanted.token, resolve);
    setTimeout(() => waiting.has(wanted.token) && control.stop(), ANSWER_MS);
    (Reflect.get(globalThis, `${key}Tell`) as ((text: string) => void) | undefined)?.(JSON.stringify(wanted));
  });

function holdSockets(): void {
  const constructors = globalThis as unknown as Record<string, new (url: string, more?: unknown) => object>;
  for (const name of ['WebSocket', 'WebSocketStream', 'WebTransport'].filter((one) => one in globalThis))
    replace(
      constructors,
      name,
      (Own) =>
        class extends Own {
          constructor(url: string, more?: unknown) {
            if (originRefusalOf(origins, new URL(url, location.href).href)) throw refusal();
            super(url, more);
          }
        },
    );
}

function holdClipboard(): void {
  const refuse = () => (): Promise<never> => Promise.reject(refusal());
  // Only a secure page has this interface.
  const clipboard = globalThis.Clipboard?.prototype;
  if (clipboard && !mayReadClipboard)
    for (const name of ['read', 'readText'] as const) replace(clipboard, name, refuse);
  if (mayWriteClipboard) return;
  if (clipboard) for (const name of ['write', 'writeText'] as const) replace(clipboard, name, refuse);
  replace(
    Document.prototype,
    'execCommand',
    (own) =>
      function (this: Document, command: string, ...rest: never[]) {
        return !/^(copy|cut)$/i.test(command) && own.call(this, command, ...rest);
      },
  );
}

if (!(key in globalThis)) {
  Object.defineProperty(globalThis, key, { value: control });
  const [isDocument, hasOrigins] = ['document' in globalThis, origins.some(limitsOrigins)];
  if (hasOrigins) holdSockets();
  if (isDocument) holdClipboard();
  if (isDocument && hasOrigins) holdNewWindows({ origins, stopped: stopping.signal, ask, replace });
}
