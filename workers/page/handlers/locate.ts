import type { z } from 'zod';
import { parseInput } from '../../../src/contract/parse-input.ts';
import type { ActionReport } from '../../../src/contract/page/action.ts';
import { SurfError } from '../../../src/base/errors.ts';
import { onPageCommands } from '../../../src/contract/page/index.ts';
import type { LocateQuery } from '../../../src/contract/page/read-views.ts';
import type { readCommands } from '../../../src/contract/page/read.ts';
import { actHandlers } from './act.ts';
import { truncate } from '../truncate.ts';
import type { PageCall, PageHandlers } from '../page-call.ts';
import { inputHandlers } from './input.ts';

type Locators = Pick<typeof readCommands, 'locate.role' | 'locate.text' | 'locate.label'>;
type Input = Omit<z.output<Locators['locate.role']['input']>, 'role'>;

const LISTED = 5;

function actOn(ref: string, { action, value, diff, settle }: Input, call: PageCall): Promise<ActionReport> {
  const given = { ref, diff, settle };
  if (action === 'click') return actHandlers.click(parseInput(onPageCommands.click, given), call);
  if (action === 'hover') return actHandlers.hover(parseInput(onPageCommands.hover, given), call);
  return inputHandlers.fill(parseInput(onPageCommands.fill, { ...given, value }), call);
}

async function find(way: Omit<LocateQuery, 'exact' | 'all'>, input: Input, call: PageCall) {
  const { action, all, exact, value, limit, reveal } = input;
  if ((action === 'fill') !== (value !== undefined))
    throw new SurfError('bad_usage', '--action fill and --value go together.');
  if (action && all) throw new SurfError('bad_usage', 'An action takes one element: leave out --all.');
  const { tab, frame } = call;
  const found = await tab.script(frame, 'locate', { ...way, exact, all }, all ? limit : action ? LISTED : 1, reveal);
  const { matches, total } = found;
  const what = [way.role ?? `the ${way.by}`, way.text && JSON.stringify(way.text)].filter(Boolean).join(' ');
  if (total === 0) throw new SurfError('element_not_found', `Nothing that is shown matches ${what}.`);
  if (!action) return found;
  if (total > 1) {
    const listed = await tab.script(
      frame,
      'listRefs',
      matches.map(({ ref }) => ref),
    );
    const more = total > LISTED ? ', …' : '';
    throw new SurfError('ambiguous_element', `${total} elements match ${what}: ${listed}${more}.`);
  }
  const { ref } = matches[0]!;
  if (action === 'text') {
    const { text, next_offset } = truncate(await tab.script(frame, 'readText', { ref }, reveal));
    const rest = `\n… Cut. For the rest: surf page.text ${ref} --offset ${next_offset}`;
    return { ...found, text: next_offset === null ? text : text + rest };
  }
  return { ...found, action: await actOn(ref, input, call) };
}

export const locateHandlers: PageHandlers<Locators> = {
  'locate.role': (input, call) => find({ by: 'role', role: input.role.toLowerCase(), text: input.name }, input, call),
  'locate.text': (input, call) => find({ by: 'text', text: input.text }, input, call),
  'locate.label': (input, call) => find({ by: 'label', text: input.label }, input, call),
};
