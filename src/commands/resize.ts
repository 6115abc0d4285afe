import type { Handler } from './context.ts';
import { inTurn } from './targets/forward.ts';
import { findTarget } from './targets/resolve.ts';

export const resize: Handler<'resize'> = async (input, call) => {
  const tab = await findTarget(call, input);
  return inTurn(call, tab, 'resize', input, async () => {
    const window = () => tab.link.cdp.call('Browser.getWindowForTarget', { targetId: tab.targetId });
    const { windowId } = await window();
    await tab.link.cdp.call('Browser.setWindowBounds', {
      windowId,
      bounds: { width: input.width, height: input.height },
    });
    const { width, height } = (await window()).bounds;
    return { width, height };
  });
};
