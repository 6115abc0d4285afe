import { WANTS_CREDENTIALS } from '../../src/base/http-auth.ts';
import type { ReadinessCriteria } from '../../src/contract/page/read.ts';
import type { Readiness } from '../../src/contract/page/read-views.ts';
import { pdfSays } from './documents.ts';
import { frameWantsPassword } from './frame-logins.ts';
import type { PageCall } from './page-call.ts';

/** The chosen frame's readiness, with what the page cannot see: a frame's prompt for a password, and a PDF's words. */
export async function readinessOf(input: ReadinessCriteria & { reveal: boolean }, call: PageCall): Promise<Readiness> {
  const { tab, frame } = call;
  const found = await tab.script(frame, 'readiness', input, input.reveal);
  if (found.state !== 'loading') return found;
  if (await frameWantsPassword(tab))
    return { ...found, state: 'login', evidence: ['a frame did not load', WANTS_CREDENTIALS] };
  if (!input.text || !(await pdfSays(call, input.text))) return found;
  return tab.script(frame, 'readiness', { ...input, text: undefined }, input.reveal);
}
