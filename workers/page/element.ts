import type { Frame } from 'playwright-core';
import type { Query } from '../../src/browser/injected/tools/find.ts';
import { SurfError } from '../../src/base/errors.ts';
import type { ElementInput } from '../../src/contract/page/fields.ts';
import type { PageCall } from './page-call.ts';

export interface Located {
  frame: Frame;
  query: Query;
}

const REF = /^@?(e\d+)$/;
/** How a chain of Playwright's goes on inside an iframe. */
const ENTER_FRAME = /^(.+?)>>\s*internal:control=enter-frame\s*>>(.+)$/s;

/** The query for the element that the flags name, or undefined if they name none. */
export function queryOf({ target, ref, selector }: ElementInput): Query | undefined {
  const [given, other] = [target, ref, selector].filter((way) => way !== undefined);
  if (other !== undefined) throw new SurfError('bad_usage', `Name one element, not both ${given} and ${other}.`);
  if (given === undefined) return undefined;
  const number = REF.exec(given)?.[1];
  if (number) return { ref: number };
  if (ref !== undefined) throw new SurfError('bad_usage', `--ref: expected a ref such as e5, not ${ref}.`);
  return { selector: given };
}

/** Finds an element's frame: the chosen one for a selector, and for a ref the frame that gave it. */
export async function locate(call: PageCall, input: ElementInput): Promise<Located> {
  const { tab, page, frame } = call;
  const query = queryOf(input);
  if (!query)
    throw new SurfError('bad_usage', 'Name an element: a ref from `surf read`, a selector or text=WORDS.', {
      hint: 'The element comes first, and then any value: surf fill e2 Ada',
    });
  const [, owner, rest] = ('selector' in query && ENTER_FRAME.exec(query.selector)) || [];
  if (owner && rest) {
    const inner = await (await handleAt(call, await locate(call, { target: owner.trim() }))).contentFrame();
    if (!inner) throw new SurfError('element_unusable', `${owner.trim()} is not a frame.`);
    return locate({ ...call, frame: inner }, { target: rest.trim() });
  }
  const others = page.frames().filter((other) => other !== frame);
  if (!('ref' in query) || others.length === 0 || (await tab.script(frame, 'hasRef', query.ref)))
    return { frame, query };
  const ifOwner = async (other: Frame): Promise<Frame> =>
    (await tab.hasToolsScript(other)) && (await tab.script(other, 'hasRef', query.ref))
      ? other
      : Promise.reject(new Error());
  // A frame that has yet to load has no document to ask.
  return { query, frame: await Promise.any(others.filter((other) => other.url()).map(ifOwner)).catch(() => frame) };
}

/** The element that the flags name or, with no query, the whole of the chosen frame. */
export async function scopeOf(call: PageCall, input: ElementInput) {
  return queryOf(input) ? locate(call, input) : { frame: call.frame, query: null };
}

/** Playwright's handle for an element. It is disposed of when the command ends. */
export async function handleAt({ tab, signal }: PageCall, { frame, query }: Located) {
  const handle = await tab.handleOf(frame, await tab.script(frame, 'refFor', query));
  signal.throwIfAborted();
  signal.addEventListener('abort', () => void handle.dispose().catch(() => {}));
  return handle;
}

/** The frame inside an element. Playwright's `contentFrame` knows none in an `embed` or an `object`. */
async function frameIn(call: PageCall, owner: Located): Promise<Frame | undefined> {
  const handle = await handleAt(call, owner);
  if (!(await handle.evaluate((element) => element.matches('embed,object'))))
    return (await handle.contentFrame()) ?? undefined;
  for (const child of owner.frame.childFrames()) {
    await using element = await child.frameElement();
    if (await handle.evaluate((one, other) => one === other, element)) return child;
  }
  return undefined;
}

/** As `scopeOf`, but an element that has a frame stands for the page in it. */
export async function readScopeOf(call: PageCall, input: ElementInput) {
  const { frame, query } = await scopeOf(call, input);
  const inner = query && frame.childFrames().length > 0 && (await frameIn(call, { frame, query }));
  return inner ? { frame: inner, query: null } : { frame, query };
}
