import { FEWEST_COMPARED, type PanelTerms } from '../../../machines/round/panel.ts';
import { misuse } from '../../base/errors.ts';
import { panelIdOf } from '../../contract/ids.ts';
import { tabChoice } from '../../contract/tabs/fields.ts';
import { flagOf } from '../../base/shell-quote.ts';
import { saveFields } from '../../contract/rounds/modes.ts';
import { sha256 } from '../../base/files.ts';
import type { Settings } from '../../home/settings.ts';
import { providerNamed } from '../../providers/index.ts';
import { planRound, type AskInput, type RoundPlan } from '../rounds/plan.ts';

/** The flags that a panel refuses: each names one conversation, or one destination for an answer's files. */
const forOneSite = ['url', 'follow_up', 'sentinel', 'file_set', ...Object.keys({ ...tabChoice.shape, ...saveFields })];

function assertFitsPanel(asked: AskInput, sites: string[]): void {
  const { quorum, judge } = asked;
  const stray = Object.entries(asked).find(([field, value]) => value && forOneSite.includes(field))?.[0];
  const repeated = sites.find((site, index) => sites.indexOf(site) < index);
  if (repeated) throw misuse('ask', `--provider names ${repeated} twice.`);
  if (sites.length < 2)
    throw misuse('ask', `--${judge ? 'judge' : 'quorum'} goes with several sites, such as --provider chatgpt,claude.`);
  if (stray) throw misuse('ask', `${flagOf(stray)} is for one site, and cannot go with several.`);
  if (quorum && quorum > sites.length)
    throw misuse('ask', `--quorum is ${quorum}, but there are ${sites.length} sites.`);
  if (judge && quorum && quorum < FEWEST_COMPARED)
    throw misuse('ask', `A judge compares answers: it needs a --quorum of at least ${FEWEST_COMPARED}.`);
}

/** A value for each site from `SITE=VALUE,SITE=VALUE` or, if sites can share it, from one value. */
function bySite(flag: 'model' | 'effort' | 'reasoning', asked: AskInput, sites: string[]): Map<string, string> {
  const given = asked[flag];
  if (given === undefined) return new Map();
  if (flag !== 'model' && !given.includes('=')) return new Map(sites.map((site) => [site, given]));
  const values = new Map<string, string>();
  for (const pair of given.split(',')) {
    const [, name = '', value] = /^\s*([^=]*?)\s*=\s*(\S.*?)\s*$/.exec(pair) ?? [];
    const site = name.toLowerCase();
    if (!value)
      throw misuse('ask', `With several sites, say whose it is: --${flag} ${sites[0]}=${flag.toUpperCase()},…`);
    if (!sites.includes(site)) throw misuse('ask', `--${flag}: "${site}" is not one of ${sites.join(', ')}.`);
    if (values.has(site)) throw misuse('ask', `--${flag} names ${site} twice.`);
    values.set(site, value);
  }
  return values;
}

/**
 * A plan for each member, by its id. The first has the request's own id, the key and the fingerprint of the whole, so
 * that whatever finds a round again finds the panel. Like `planRound`, it touches nothing. For a follow-up,
 * `place` gives each member its parent, or leaves it out. That changes no fingerprint, since it may differ at a repeat.
 */
export function planPanel(
  id: string,
  asked: AskInput,
  settings: Settings,
  place: (plan: RoundPlan) => RoundPlan | undefined = (plan) => plan,
): [string, RoundPlan][] {
  const sites = asked.provider?.split(',').map((name) => providerNamed(name.trim()).name) ?? [];
  assertFitsPanel(asked, sites);
  const everyone = [...new Set([...sites, asked.judge ?? []].flat())];
  const models = bySite('model', asked, everyone);
  const efforts = bySite('effort', asked, everyone);
  const reasonings = bySite('reasoning', asked, everyone);
  const planAt = (provider: string, flags: Partial<AskInput>): RoundPlan => {
    const choice = { model: models.get(provider), effort: efforts.get(provider), reasoning: reasonings.get(provider) };
    return planRound({ ...flags, ...choice, provider, output: undefined, key: undefined } as AskInput, settings);
  };
  const plans = sites.map((site) => planAt(site, asked));
  // The judge gets the flags for how a chat is kept and the schema, and none of those for how the question is answered.
  const { prompt, deadline, rollover, temporary, archive, auto_continue, schema } = asked;
  const forJudge = { prompt, deadline, rollover, temporary, archive, auto_continue, schema };
  const judge = asked.judge && planAt(asked.judge, forJudge).request;
  const terms = {
    sites,
    quorum: asked.quorum ?? null,
    judge: judge ? { provider: judge.provider, choice: judge.choice, url: judge.url, modes: judge.modes } : null,
    output: asked.output ?? null,
  } satisfies Partial<PanelTerms>;
  const whole = sha256(JSON.stringify([terms, plans.map(({ request }) => request.fingerprint)]));
  const placed = plans.flatMap((plan) => place(plan) ?? []);
  const seated = {
    sites: placed.map(({ request }) => request.provider),
    quorum: terms.quorum && Math.min(terms.quorum, placed.length),
  };
  return placed.map(({ request, ...plan }, seat) => {
    const own = seat === 0 ? { fingerprint: whole, key: asked.key ?? null } : { fingerprint: sha256(whole + seat) };
    const panel = { id: panelIdOf(id), ...terms, ...seated };
    return [seat === 0 ? id : `${id}m${seat + 1}`, { ...plan, request: { ...request, ...own, panel } }];
  });
}
