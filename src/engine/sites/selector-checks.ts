import { join } from 'node:path';
import type { Round } from '../../../machines/round/record.ts';
import type { SelectorReport, MissingProof, PageSnapshot } from '../../browser/injected/chat/types.ts';
import type { Check } from '../../contract/views/checks.ts';
import type { Provider } from '../../providers/provider.ts';
import type { Services } from '../services.ts';

type Checked = keyof SelectorReport['hooks'];
type Site = { call: Services; provider: Provider };

/** The selectors that a site can do without. */
const OPTIONAL: Checked[] = ['finished', 'copy', 'picker.trigger'];

/** Checks that the page is one on which selectors can be tested at all. */
export function pageCheck(provider: Provider, { url, notice }: PageSnapshot): Check {
  const failed = (detail: string, fix: string): Check => ({ name: 'page', ok: false, detail, fix });
  if (url.startsWith('chrome-error:')) return failed(`${provider.title} cannot be reached.`, 'Check the network.');
  const code = provider.isLoginPage(new URL(url)) ? 'signed_out' : notice?.code;
  if (code === undefined || code === 'conversation_full') return { name: 'page', ok: true, detail: url };
  const needsPerson = ['signed_out', 'human_check', 'account_blocked'].includes(code);
  const fix = needsPerson ? `Run: surf login ${provider.name}` : 'Wait, then run the command again.';
  return failed(`[${code}] ${notice?.text ?? url.replace(/[?#].*/, '')}`, fix);
}

function overrideFor({ call, provider }: Site, part: string, key: string, selector = 'SELECTOR'): string {
  return `In ${join(call.paths.sites, `${provider.name}.json`)}, try: ${JSON.stringify({ [part]: { [key]: selector } })}`;
}

export function hookChecks(site: Site, { hooks }: SelectorReport, names: readonly Checked[]): Check[] {
  return names.flatMap((name): Check | [] => {
    const { selector, matches, instead } = hooks[name];
    if (matches) return { name, ok: true, detail: 'Its selector matches.' };
    if (!selector && OPTIONAL.includes(name)) return [];
    if (!selector && instead) return { name, ok: true, detail: `It has no selector. The fallback finds ${instead}` };
    const [part, key] = name.includes('.') ? name.split('.') : ['layout', name];
    const missed = selector ? `Nothing matches ${selector}` : 'It has no selector';
    return {
      name,
      ok: false,
      detail: `${missed}${instead ? '. The fallback finds it, so rounds go on.' : ', and the fallback finds nothing.'}`,
      fix: overrideFor(site, part!, key!, instead ?? undefined),
    };
  });
}

/** For each thing that an answer can lack: the check's name, what is wrong, and the selector that could mend it. */
const LACKS: Record<MissingProof, [name: string, detail: string, hook?: string]> = {
  onlyThinking: ['sentinel', 'Only the thinking ends in the sentinel, and no answer follows it.'],
  noSentinel: ['sentinel', 'No text of the turn ends in the sentinel, so the answer may have been cut off.'],
  stillAtWork: ['idle', 'The page still shows a Stop, a sign of activity, or disabled controls.'],
  placeholder: ['loaded', 'A part of the answer is still a placeholder.'],
  noActionBar: ['action bar', 'No action bar follows the answer, and the traffic did not show its end.', 'finished'],
  noClearStart: ['start', 'The answer cannot be told from the text around it.', 'answer'],
};

/** Where the answer starts and, for a round that got none, what the page lacked. */
export function answerChecks(site: Site, { answer, lacks }: SelectorReport, { id, step }: Round): Check[] {
  const failed = (step === 'captured' ? [] : lacks).map((lack): Check => {
    const [name, detail, hook] = LACKS[lack];
    const fix = hook ? overrideFor(site, 'layout', hook) : `Look again with \`surf recover ${id}\`, or ask again.`;
    return { name, ok: false, detail, fix };
  });
  return [
    ...failed,
    ...(answer ? [{ name: 'text', ok: true, detail: `The answer would start: ${answer.start}` }] : []),
  ];
}
