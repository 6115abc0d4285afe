import {
  answeredIn,
  endOf,
  isOpen,
  lacksJudge,
  letterOf,
  quorumOf,
  roundsOf,
  stepOf,
  type Panel,
  type PanelStep,
} from '../../../machines/round/panel.ts';
import type { Round } from '../../../machines/round/record.ts';
import { failure, type Failure } from '../../base/errors.ts';
import { iso } from '../../base/time.ts';
import type { PanelView } from '../../contract/panels/views.ts';
import type { RoundView } from '../../contract/rounds/views.ts';
import { allProviders } from '../../providers/index.ts';
import type { Store } from '../../store/connection.ts';
import { personNeeded, viewRound, viewRounds } from '../rounds/view.ts';

const RESTORED = 'The judge was not asked: this panel comes from a backup, and may have been judged since.';

/** A site's title, or else its name, since only the machine that asked it may have its site file. */
const titleOf = (provider: string): string => allProviders().find(({ name }) => name === provider)?.title ?? provider;
const withSiteName = ({ provider }: RoundView, text: string): string =>
  text.startsWith(titleOf(provider)) ? text : `${titleOf(provider)}: ${text}`;
const reasonForNoAnswer = (view: RoundView): string =>
  view.error ? `[${view.error.code}] ${view.error.message}` : (view.waiting?.message ?? 'Its round goes on.');

function section(heading: string, view: RoundView): string {
  const lack = `No answer${view.ended_at ? '' : ' yet'} from round ${view.id}. ${reasonForNoAnswer(view)}`;
  return `# ${heading}\n\n${view.response ?? lack}`;
}

function responseOf(members: RoundView[], judge: PanelView['judge']): string {
  const sections = members.map((view, seat) =>
    section(`${titleOf(view.provider)}${judge ? ` (answer ${letterOf(seat)})` : ''}`, view),
  );
  if (judge?.round) sections.push(section(`Judge: ${titleOf(judge.provider)}`, judge.round));
  return sections.join('\n\n');
}

/** The rounds' values as one object, by site. Its text keeps each JSON value as it was written. */
function valuesOf(rounds: Round[], views: RoundView[], judge?: RoundView): Pick<PanelView, 'value' | 'value_text'> {
  const found = views.flatMap((view, at) => {
    const { provider, value, value_text: written } = view;
    const text = rounds[at]!.answer?.excerpt?.kind === 'code' ? JSON.stringify(value) : written;
    return written === undefined ? [] : { name: view === judge ? 'judge' : provider, value, text };
  });
  if (found.length === 0) return {};
  const members = found.map(({ name, text }) => `\n"${name}": ${text}`.replaceAll('\n', '\n  '));
  return {
    value: Object.fromEntries(found.map(({ name, value }) => [name, value])),
    value_text: `{${members.join()}\n}`,
  };
}

function endingOf(panel: Panel, step: PanelStep, members: RoundView[], judge?: RoundView): Failure | undefined {
  const details = { id: panel.terms.id };
  if (step === 'cancelled') return failure('cancelled', 'The panel was cancelled.', { details });
  if (step !== 'failed') return undefined;
  if (judge?.error) return { ...judge.error, message: `The judge gave no answer. ${judge.error.message}` };
  const missing = members.filter(({ error }) => error);
  const count = `${answeredIn(panel).length} of the ${quorumOf(panel)} answers that were needed came.`;
  return failure(
    'quorum_not_met',
    [count, ...missing.map((view) => withSiteName(view, reasonForNoAnswer(view)))].join(' '),
    { details },
  );
}

/** A panel's warnings: each round's own, and which answers are not part of the result. */
function warningsOf(panel: Panel, step: PanelStep, members: RoundView[], judge: PanelView['judge']): string[] {
  const caveats = [
    ...members.flatMap((view) => view.warnings.map((warning) => withSiteName(view, warning))),
    ...(judge?.round?.warnings ?? []).map((warning) => `Judge: ${warning}`),
  ];
  const leftOut = members.flatMap((view) => {
    if (view.state !== 'captured')
      return step === 'captured' ? withSiteName(view, `no answer. ${reasonForNoAnswer(view)}`) : [];
    const isUnjudged = judge?.round?.state === 'captured' && !judge.compared.includes(view.provider);
    return isUnjudged ? withSiteName(view, 'it answered after the judge had been asked.') : [];
  });
  return [...caveats, ...leftOut, ...(step !== 'judging' && lacksJudge(panel) ? [RESTORED] : [])];
}

export async function viewPanel(store: Store, panel: Panel, { withText = true } = {}): Promise<PanelView> {
  const { terms } = panel;
  const rounds = roundsOf(panel);
  const views = await (withText ? Promise.all(rounds.map((one) => viewRound(store, one))) : viewRounds(store, rounds));
  const members = views.slice(0, terms.sites.length);
  const judgeView = views[terms.sites.length];
  const judge = terms.judge && {
    provider: terms.judge.provider,
    compared: panel.judge?.request.panel!.compared ?? [],
    round: judgeView ?? null,
  };
  const step = stepOf(panel);
  const end = endOf(panel);
  const pending = views.filter(
    (view, index) => isOpen(rounds[index]!) && step === (view === judgeView ? 'judging' : 'asking'),
  );
  // A person is needed only once no other round can move the panel forward.
  const parked = pending.every(personNeeded) ? pending[0] : undefined;
  const trouble = parked && personNeeded(parked);
  const held = pending.find(({ waiting }) => waiting);
  const openState = parked ? 'needs_human' : views.every(({ state }) => state === 'queued') ? 'queued' : 'awaiting';
  const { title, label, key, askedBy } = panel.first.request;
  const answered = answeredIn(panel).length;
  return {
    id: terms.id,
    state: step === 'asking' || step === 'judging' ? openState : step,
    step,
    title,
    label,
    asked_by: askedBy,
    key,
    quorum: quorumOf(panel),
    answered,
    output: terms.output,
    created_at: iso(panel.first.createdAt),
    ended_at: end === null ? null : iso(end),
    chars: views.reduce((sum, { chars }) => sum + chars, 0),
    waiting: held ? { ...held.waiting!, message: withSiteName(held, held.waiting!.message) } : null,
    warnings: warningsOf(panel, step, members, judge),
    members,
    judge,
    response: withText && answered > 0 ? responseOf(members, judge) : undefined,
    ...valuesOf(rounds, views, judgeView),
    error: trouble
      ? { ...trouble, message: withSiteName(parked, trouble.message) }
      : endingOf(panel, step, members, judgeView),
  };
}
