import { failureOf } from '../base/errors.ts';
import type { elementTests, Observation, SeenControl } from '../contract/page/observation.ts';
import type { Action } from './menu.ts';

export interface Look {
  query: string;
  /** Controls that count as being in view, wherever they are. */
  refs?: string[];
  role?: string | undefined;
  icons?: boolean;
}

/** One tab, as the semantic commands use it. Each method runs ordinary commands. */
export interface SemanticPage {
  observe(look: Look): Promise<Observation>;
  /** Does one action, and waits for the page to settle. */
  perform(action: Action): Promise<void>;
  test(kind: (typeof elementTests)[number], expected: string | boolean, ref?: string): Promise<boolean>;
}

/** Whether a control is still the same one, on the same page. A ref changes with its document, role or name. */
export async function isUnchanged(page: SemanticPage, seen: Observation, control: SeenControl): Promise<boolean> {
  const now = await page.observe({ query: '', refs: [control.ref], role: control.role });
  const same = now.controls.find(({ ref }) => ref === control.ref);
  return now.url === seen.url && same?.type === control.type && same.href === control.href;
}

/** All that a judge could see of a page. Refs are left out, since they change when the same page is loaded again. */
export const fingerprintOf = ({ url, title, scroll, chunks, controls }: Observation): string =>
  JSON.stringify([
    [url, title, scroll.y],
    chunks.map(({ text }) => text),
    controls.map(({ role, name, states, isFilled, heldInput }) => [role, name, states, isFilled, heldInput]),
  ]);

/** The errors with which a command says that it did nothing. After any other, a write may have been made. */
const REFUSALS = /^(element_|option_not_found|stale_ref|tab_busy|tab_gone|tab_unavailable|bad_usage|out_of_scope)/;

export function mayHaveActed(error: unknown): boolean {
  const { code, details } = failureOf(error);
  return !!details.may_have_acted || !REFUSALS.test(code);
}
