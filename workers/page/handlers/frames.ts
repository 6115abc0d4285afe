import { randomBytes } from 'node:crypto';
import type { Frame } from 'playwright-core';
import { shownUrl } from '../../../src/browser/sessions/activity-tracker.ts';
import { SurfError } from '../../../src/base/errors.ts';
import type { frameCommands, FrameView } from '../../../src/contract/page/frames.ts';
import type { PageCall, PageHandlers } from '../page-call.ts';
import { handleAt, locate, queryOf } from '../element.ts';
import { retryBriefly } from '../pointer.ts';
import { runScript } from '../script.ts';

type NestedFrame = { frame: Frame; depth: number; visible: boolean };
type ListedFrame = { frame: Frame; view: FrameView };

const hint = 'See: surf frame.list';

/** Each frame's id. It is random, so that an id from before a restart is not another frame's after it. */
const ids = new WeakMap<Frame, string>();
const idOf = (frame: Frame): string =>
  ids.get(frame) ?? ids.set(frame, frame.parentFrame() ? randomBytes(3).toString('hex') : 'main').get(frame)!;

/** A frame and its descendants in document order, which is not the order in which they loaded. */
async function framesUnder(frame: Frame, depth: number, visible: boolean): Promise<NestedFrame[]> {
  const owners = frame.childFrames().length > 0 ? await frame.locator('iframe,frame').elementHandles() : [];
  const inner = owners.map(async (handle) => {
    await using owner = handle;
    const [child, isVisible] = await Promise.all([owner.contentFrame(), owner.isVisible()]);
    return child ? framesUnder(child, depth + 1, visible && isVisible) : [];
  });
  return [{ frame, depth, visible }, ...(await Promise.all(inner)).flat()];
}

async function listFrames({ page, tab }: PageCall): Promise<ListedFrame[]> {
  const originOf = (url: string): string | undefined => (/^https?:/.test(url) ? new URL(url).origin : undefined);
  const top = originOf(page.url());
  return (await framesUnder(page.mainFrame(), 0, true)).map(({ frame, depth, visible }, index) => ({
    frame,
    view: {
      id: idOf(frame),
      index: index === 0 ? null : index - 1,
      depth,
      name: frame.name(),
      url: shownUrl(frame.url()),
      cross_origin: (originOf(frame.url()) ?? top) !== top,
      visible,
      current: frame === tab.frame,
    },
  }));
}

async function findFrame(call: PageCall, isMeant: (listed: ListedFrame) => boolean): Promise<ListedFrame> {
  const [found, other] = (await listFrames(call)).filter(isMeant);
  if (other) throw new SurfError('ambiguous_element', 'Several frames have that name.', { hint });
  if (!found) throw new SurfError('element_not_found', 'The page has no such frame.', { hint });
  return found;
}

async function switchTo(call: PageCall, { frame, view }: ListedFrame): Promise<FrameView> {
  await call.tab.chooseFrame(frame.parentFrame() ? frame : undefined);
  return { ...view, current: true };
}

export const frameHandlers: PageHandlers<typeof frameCommands> = {
  'frame.list': async (_, call) => ({ frames: (await listFrames(call)).map(({ view }) => view) }),

  async 'frame.switch'(input, call) {
    const { name, index, id } = input;
    const query = queryOf(input);
    if ([query, name, index, id].filter((way) => way !== undefined).length !== 1)
      throw new SurfError('bad_usage', 'Give one of --selector, --name, --index and --id.', { hint });
    const find = async (): Promise<ListedFrame> => {
      const element = query && (await handleAt(call, await locate(call, input)));
      const owned = await element?.contentFrame();
      return findFrame(
        call,
        ({ frame, view }) => frame === owned || view.name === name || view.index === index || view.id === id,
      );
    };
    return switchTo(call, await retryBriefly(call, find));
  },

  'frame.main': async (_, call) => switchTo(call, await findFrame(call, ({ view }) => view.index === null)),

  'frame.js': async (input, call) =>
    runScript(input, call, (await findFrame(call, ({ view }) => view.id === input.id)).frame),

  async 'frame.diagnose'({ selector }, call) {
    const query = queryOf({ selector });
    const count = async ({ frame, view }: ListedFrame) => ({
      ...view,
      matches: query && frame.url() ? await call.tab.script(frame, 'countShown', query) : null,
    });
    const all = await Promise.all((await listFrames(call)).map(count));
    const unlisted = call.page.frames().length - all.length;
    const warnings = [
      ...(call.tab.frame ? [] : ['The chosen frame has gone. Run: surf frame.main']),
      ...(unlisted > 0 ? [`${unlisted} more are in closed shadow roots, or in <object> elements.`] : []),
      ...all
        .filter(({ url }) => url === '' || url.startsWith('chrome-error:'))
        .map(({ id }) => `Frame ${id} has not loaded.`),
      ...all
        .filter(({ matches, current }) => matches && !current)
        .map(({ id }) => `It is in another frame: surf frame.switch --id ${id}`),
    ];
    return { frames: all, warnings };
  },
};
