import { join } from 'node:path';
import type { Checkup, Look } from '../../browser/page/types.ts';
import type { Check } from '../../contract/engine.ts';
import type { Provider } from '../../providers/provider.ts';
import type { Services } from '../context.ts';

type Checked = keyof Checkup['hooks'];

/** A site can do without these. */
const OPTIONAL: Checked[] = ['finished', 'copy', 'picker.trigger'];

/** Whether the page is one on which hooks can be judged at all. */
export function pageCheck(provider: Provider, { url, notice }: Look): Check {
  const failed = (detail: string, fix: string): Check => ({ name: 'page', ok: false, detail, fix });
  if (url.startsWith('chrome-error:')) return failed(`${provider.title} cannot be reached.`, 'Check the network.');
  const code = provider.isLoginPage(new URL(url)) ? 'signed_out' : notice?.code;
  if (code === undefined || code === 'conversation_full') return { name: 'page', ok: true, detail: url };
  const needsPerson = ['signed_out', 'human_check', 'account_blocked'].includes(code);
  const fix = needsPerson ? `Run: surf login ${provider.name}` : 'Wait, then run the command again.';
  return failed(`[${code}] ${notice?.text ?? url.replace(/[?#].*/, '')}`, fix);
}

export function hookChecks(
  { call, provider }: { call: Services; provider: Provider },
  { hooks }: Checkup,
  names: readonly Checked[],
): Check[] {
  const file = join(call.paths.sites, `${provider.name}.json`);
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
      fix: `In ${file}, try: ${JSON.stringify({ [part!]: { [key!]: instead ?? 'SELECTOR' } })}`,
    };
  });
}

export function answerCheck({ answer }: Checkup): Check[] {
  if (!answer) return [];
  const doubt = answer.isSure ? '' : ' (other text stands before it, so only the copy button can say where it starts)';
  return [{ name: 'text', ok: true, detail: `The answer would start: ${answer.start}${doubt}` }];
}
