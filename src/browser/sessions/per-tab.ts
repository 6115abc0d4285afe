import type { DrivenTab } from './tab.ts';

/** State that is made at its first use in a tab, and lasts as long as the connection to that tab. */
export function perTab<State>(make: (tab: DrivenTab) => State): (tab: DrivenTab) => State {
  const states = new WeakMap<DrivenTab, State>();
  return (tab) => states.get(tab) ?? states.set(tab, make(tab)).get(tab)!;
}
