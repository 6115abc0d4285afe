import type { observationCommands, SeenControl } from '../../../src/contract/page/observation.ts';
import { concealer } from '../../../src/semantic/conceal.ts';
import { isCommand } from '../../../src/semantic/links.ts';
import type { PageHandlers } from '../page-call.ts';

const asLine = (text: string): string => text.replaceAll(/\s+/g, ' ').trim();
const isSameValue = (one: string, other: string): boolean => asLine(one) === asLine(other);

// Fields' values are compared and hidden here: the page is not given the inputs, and the daemon not the page's values.
export const observationHandlers: PageHandlers<typeof observationCommands> = {
  async 'page.observe'({ extent, query, inputs, refs, role, icons }, { tab, page, frame, tabId }) {
    const { valuesByRef, valuesToHide, ...seen } = await tab.script(frame, 'observe', { extent, refs, role, icons });
    const observation = { ...seen, query, isMainFrame: frame === page.mainFrame(), tab_id: tabId };
    if (extent !== 'view' && Object.keys(inputs).length === 0) return observation;

    const hide = concealer(inputs, valuesToHide);
    const inputIn = ({ ref }: SeenControl): string | undefined =>
      Object.keys(inputs).find((name) => valuesByRef[ref]?.some((value) => isSameValue(value, inputs[name]!)));
    return {
      ...observation,
      query: hide(query),
      title: hide(seen.title),
      heading: hide(seen.heading),
      modals: seen.modals.map((caption) => hide(caption)),
      chunks: seen.chunks.map((chunk, at, all) => ({
        ...chunk,
        text: hide(chunk.text, all[at - 1]?.text, all[at + 1]?.text),
      })),
      controls: seen.controls.map((control) => {
        const name = hide(control.name);
        // A link named "Delete" is still a write when a field holds that word.
        const hasSideEffect = control.hasSideEffect || (name !== control.name && isCommand(control.name));
        return { ...control, name, text: hide(control.text), hasSideEffect, heldInput: inputIn(control) };
      }),
    };
  },

  async 'element.test'({ ref, kind, expected }, { tab, frame }) {
    const { isVisible, isChecked, values, text } = await tab.script(frame, 'elementFacts', ref ?? null);
    const holds = {
      visible: isVisible === expected,
      checkedEquals: isChecked === expected,
      valueEquals: values.some((value) => isSameValue(value, String(expected))),
      textExact: isSameValue(text, String(expected)),
      textContains: text.includes(asLine(String(expected))),
    };
    return { holds: holds[kind] };
  },
};
