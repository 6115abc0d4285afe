import type { Direction } from '../../../src/browser/injected/tools/scroll.ts';
import { SurfError } from '../../../src/base/errors.ts';
import { scrollText, type actCommands } from '../../../src/contract/page/act.ts';
import type { ActionInput, ActionReport } from '../../../src/contract/page/action.ts';
import type { ElementInput } from '../../../src/contract/page/fields.ts';
import { runAction, unlessNavigated, type Action } from '../run-action.ts';
import type { PageCall, PageHandlers } from '../page-call.ts';
import { locate, scopeOf } from '../element.ts';
import { aimAt, clickOn, retryBriefly, pointerTargetOf, warnOfRaising } from '../pointer.ts';
import { runScript } from '../script.ts';

const WAYS: string[] = ['up', 'down', 'left', 'right', 'top', 'bottom'] satisfies Direction[];
/** A page takes a press for a drag only once the pointer has moved this far. */
const DRAG_START_PX = 6;
const DRAG_STEPS = 8;

type Scrolling = ActionInput & ElementInput;

async function scrollBy(call: PageCall, input: Scrolling, way: Direction, pixels?: number): Promise<ActionReport> {
  const { frame, query } = await scopeOf(call, input);
  const scroll: Action = async ({ noteChange }) => {
    const view = await call.tab.script(frame, 'scroll', query, way, pixels ?? null);
    if (view.moved) noteChange(`~ ${scrollText(view)}`);
    return view.moved
      ? `Scrolled ${way === 'top' || way === 'bottom' ? 'to the ' : ''}${way}.`
      : `Did not scroll: ${scrollText(view)}.`;
  };
  return runAction(call, input, scroll, { frame });
}

async function scrollTo(call: PageCall, input: Scrolling): Promise<ActionReport> {
  const { frame, query } = await locate(call, input);
  const show: Action = async ({ noteChange }) => {
    const what = await retryBriefly(call, () => call.tab.script(frame, 'showElement', query));
    noteChange(`~ ${what} is in view`);
    return `Scrolled to ${what}.`;
  };
  return runAction(call, input, show, { frame });
}

function answerDialog(call: PageCall, input: ActionInput & { text?: string }, accepts: boolean): Promise<ActionReport> {
  const { dialog } = call.tab;
  if (!dialog) throw new SurfError('no_dialog', 'No dialog is open.');
  const press: Action = ({ describe, noteChange }) => {
    describe(`${accepts ? 'Accepted' : 'Dismissed'} the ${dialog.type}.`);
    noteChange(`- the dialog ${JSON.stringify(dialog.message)}`);
    return call.tab.answerDialog(accepts, input.text);
  };
  return runAction(call, input, press, { leaves: true });
}

export const actHandlers: PageHandlers<typeof actCommands> = {
  async click(input, call) {
    const target = await pointerTargetOf(call, input);
    const verb = input.dbl ? 'Double-clicked' : 'Clicked';
    const click: Action = ({ describe, recording }) => {
      const beforePress = async (what: string): Promise<void> => {
        await recording;
        describe(`${verb} ${what}.`);
      };
      return clickOn(call, target, beforePress, input);
    };
    return runAction(call, input, click, { frame: target.frame, aimsFirst: true });
  },

  async hover(input, call) {
    const target = await pointerTargetOf(call, input);
    const hover: Action = async ({ describe }) => {
      const { x, y, what } = await aimAt(call, target, 'hover');
      describe(`Moved the pointer onto ${what}.`);
      await call.page.mouse.move(x, y);
    };
    return runAction(call, input, hover, target);
  },

  async drag(input, call) {
    const { mouse } = call.page;
    const from = await pointerTargetOf(call, { target: input.from, x: input.from_x, y: input.from_y });
    const to = await pointerTargetOf(call, { target: input.to, x: input.to_x, y: input.to_y });
    const drag: Action = async ({ describe }) => {
      // Nothing is picked up that could not be put down.
      let end = await aimAt(call, to, 'hover');
      const start = await aimAt(call, from, 'press');
      warnOfRaising(call);
      describe(`Dragged ${start.what} onto ${end.what}.`);
      await mouse.move(start.x, start.y);
      await mouse.down();
      try {
        await unlessNavigated(call.tab.script(from.frame, 'confirmPress'));
        await mouse.move(start.x + DRAG_START_PX, start.y + DRAG_START_PX);
        if (start.scrolled) end = await aimAt(call, to, 'hover');
        await mouse.move(end.x, end.y, { steps: DRAG_STEPS });
      } finally {
        await mouse.up();
      }
    };
    return runAction(call, input, drag, from);
  },

  scroll: ({ direction, ...input }, call) =>
    WAYS.includes(direction)
      ? scrollBy(call, input, direction as Direction, input.amount)
      : scrollTo(call, { ...input, target: direction }),
  'scroll.top': (input, call) => scrollBy(call, input, 'top'),
  'scroll.bottom': (input, call) => scrollBy(call, input, 'bottom'),
  'scroll.to': (input, call) => scrollTo(call, input),

  async 'scroll.info'(input, call) {
    const { frame, query } = await scopeOf(call, input);
    return call.tab.script(frame, 'scrollState', query);
  },

  'dialog.info': async (_, { tab }) => ({ dialog: tab.dialog }),
  'dialog.accept': (input, call) => answerDialog(call, input, true),
  'dialog.dismiss': (input, call) => answerDialog(call, input, false),

  async 'element.ref'(input, call) {
    const { frame, query } = await locate(call, input);
    return { ref: await call.tab.script(frame, 'refFor', query) };
  },

  js: (input, call) => runScript(input, call, call.frame),
};
