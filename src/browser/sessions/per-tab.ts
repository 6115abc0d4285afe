import type { CommandTab } from './command-tab.ts';

/** State that is made at its first use in a tab, and lasts as long as the connection to that tab. */
export function perTab<State>(make: (tab: CommandTab) => State): (tab: CommandTab) => State {
  const states = new WeakMap<CommandTab, State>();
  return (tab) => states.get(tab) ?? states.set(tab, make(tab)).get(tab)!;
}
