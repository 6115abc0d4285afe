import type { act } from '../../contract/page/act.ts';
import { acting, unlessLeft, type Act } from './acting.ts';
import type { PageHandlers } from './context.ts';
import { locate } from './element.ts';
import { aimAt, spotOf } from './pointer.ts';
import { runScript } from './script.ts';

export const actHandlers: PageHandlers<typeof act> = {
  async click(input, call) {
    const spot = await spotOf(call, input);
    const click: Act = async ({ tell }) => {
      const { x, y, what } = await aimAt(call, spot, true);
      tell(`${input.dbl ? 'Double-clicked' : 'Clicked'} ${what}.`);
      await call.page.mouse.click(x, y, { button: input.button, clickCount: input.dbl ? 2 : 1 });
      await unlessLeft(call.tab.kit(spot.frame, 'confirmPress'));
    };
    return acting(call, input, click, spot);
  },
  async 'element.ref'(input, call) {
    const { frame, query } = await locate(call, input);
    return { ref: await call.tab.kit(frame, 'refFor', query) };
  },
  js: (input, call) => runScript(input, call, call.frame),
};
