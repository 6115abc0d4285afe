import { SurfError } from '../../../src/base/errors.ts';
import { poll } from '../../../src/base/poll.ts';
import type { Control } from '../../../src/contract/page/controls.ts';
import type { recordingCommands } from '../../../src/contract/page/recording.ts';
import { rankControls } from '../../../src/semantic/keyless/rank.ts';
import { locate } from '../element.ts';
import { requestsOf } from './waits.ts';
import type { PageCall, PageHandler } from '../page-call.ts';
import { unlessNavigated } from '../run-action.ts';
import { guardSubstitute } from '../substitute.ts';

const POLL_MS = 100;
/** A target that is missing this long after the page's last request has moved, if another control is close to it. */
const QUIET_MS = 3000;
const MIN_PROBABILITY = 0.7;
/** The roles that a redesign swaps for one another. */
const ALIKE = [/^(button|link|tab|menuitem|option|generic)$/, /^(textbox|searchbox|combobox)$/, /^(checkbox|switch)$/];

const labelOf = ({ role, name }: Control): string => `${role} ${JSON.stringify(name)}`;

/** The control that a selector most likely means now. One that was tied to a row is looked for only in that row. */
async function closestTo({ tab, frame }: PageCall, selector: string): Promise<Control | undefined> {
  const parts = await tab.script(frame, 'selectorParts', selector);
  const { role = 'button', name } = parts.at(-1) ?? {};
  if (!name) return undefined;
  const controls = (await tab.script(frame, 'listControls')).filter(
    (control) =>
      (control.role === role || ALIKE.some((roles) => roles.test(role) && roles.test(control.role))) &&
      parts.every(({ contains }) => contains === undefined || ` ${control.text} `.includes(` ${contains} `)),
  );
  const { label, probability } = rankControls(name, controls);
  return probability >= MIN_PROBABILITY ? controls.find(({ ref }) => ref === label) : undefined;
}

export const findTarget: PageHandler<(typeof recordingCommands)['element.find']> = async (input, call) => {
  const { target, closest, no_write } = input;
  const { tab, signal } = call;
  const started = Date.now();
  let count = 0;

  async function look(): Promise<{ target: string } | Control | undefined> {
    const { frame, query } = await locate(call, { target });
    const { recorded, usual } = await tab.script(frame, 'matchRecorded', query, target);
    const matches = recorded.length > 0 ? recorded : usual;
    // The selector is better than a ref where both fit, since a page may draw the element anew before it is used.
    if ((count = matches.length) === 1) return { target: usual.join() === matches[0] ? target : matches[0]! };
    const { open, changedAt } = requestsOf(tab);
    const isQuiet = open.size === 0 && Date.now() - Math.max(changedAt, started) >= QUIET_MS;
    return count === 0 && (closest || isQuiet) ? closestTo(call, target) : undefined;
  }

  const timeoutMs = closest ? 0 : call.timeoutMs;
  const found =
    (await poll(() => unlessNavigated(look()), { timeoutMs, intervalMs: POLL_MS, signal })) ??
    (count === 0 ? await closestTo(call, target) : undefined);
  if (found && 'target' in found) return { ...found, moved_to: null };
  if (found) {
    const moved = `${target} has moved. The closest is ${labelOf(found)}.`;
    if (!closest) throw new SurfError('target_moved', moved);
    if (no_write) guardSubstitute(tab, found, moved);
    return { target: found.ref, moved_to: labelOf(found) };
  }
  const hint = 'Nothing was done to it. See the page: surf read';
  if (count > 1) throw new SurfError('ambiguous_element', `${count} elements match ${target}.`, { hint });
  throw new SurfError('element_not_found', `Nothing matches ${target}, or is close to it.`, { hint });
};
