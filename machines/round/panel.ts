import type { Round } from './record.ts';
import { hasEnded, continuationIdOf } from './state.ts';

export type PanelTerms = NonNullable<Round['request']['panel']>;

/** One question put to several sites. It has no record: its rounds carry its terms, and give its state. */
export interface Panel {
  terms: PanelTerms;
  /** The round that has the panel's key and prompt, even if a continuation has replaced it among the members. */
  first: Round;
  /** In the order of `terms.sites`. */
  members: Round[];
  judge: Round | undefined;
}

export const panelSteps = ['asking', 'judging', 'captured', 'failed', 'cancelled'] as const;
export type PanelStep = (typeof panelSteps)[number];

/** The fewest answers that a judge is asked to compare. */
export const FEWEST_COMPARED = 2;

/** The letter that labels a member's answer. The judge is not told the site, since it may favour its own. */
export const letterOf = (position: number): string => String.fromCodePoint(65 + position);

/** A panel from its rounds, or undefined if a member is missing. A cut-off round's last continuation replaces it. */
export function panelOf(rounds: Round[]): Panel | undefined {
  // Each derived id is longer than the one that it comes from.
  const latestFirst = rounds.toSorted((one, other) => other.id.length - one.id.length);
  const first = latestFirst.at(-1);
  const terms = first?.request.panel;
  const members = terms?.sites.flatMap(
    (site) => latestFirst.find(({ request }) => request.provider === site && !request.panel!.compared) ?? [],
  );
  if (!terms || members?.length !== terms.sites.length) return undefined;
  return { terms, first: first!, members, judge: latestFirst.find(({ request }) => request.panel!.compared) };
}

export const roundsOf = ({ members, judge }: Panel): Round[] => (judge ? [...members, judge] : members);
export const isOpen = (round: Round): boolean => !hasEnded(round.step) || continuationIdOf(round) !== null;
export const answeredIn = ({ members }: Panel): Round[] => members.filter(({ step }) => step === 'captured');
export const quorumOf = ({ terms }: Panel): number => terms.quorum ?? terms.sites.length;

const isQuorate = (panel: Panel): boolean => answeredIn(panel).length >= quorumOf(panel);
const isAsking = (panel: Panel): boolean => !isQuorate(panel) && panel.members.some(isOpen);
const wasStopped = (panel: Panel): boolean =>
  !isQuorate(panel) && panel.members.some(({ step }) => step === 'cancelled');

/** Whether the judge is due. Without a stated quorum, a failed site does not stop it, but a cancel does. */
export function lacksJudge(panel: Panel): boolean {
  const { terms, judge } = panel;
  if (!terms.judge || judge || isAsking(panel) || wasStopped(panel)) return false;
  return answeredIn(panel).length >= (terms.quorum ?? FEWEST_COMPARED);
}

/** Whether to ask the judge now. A restored panel's may have been asked since the backup, so it is not. */
export function owesJudge(panel: Panel): boolean {
  return lacksJudge(panel) && !panel.terms.isRestored;
}

export function stepOf(panel: Panel): PanelStep {
  const { judge } = panel;
  if (isAsking(panel)) return 'asking';
  if (judge ? isOpen(judge) : owesJudge(panel)) return 'judging';
  if (judge && judge.step !== 'captured') return judge.step === 'failed' ? 'failed' : 'cancelled';
  if (isQuorate(panel)) return 'captured';
  return !judge && wasStopped(panel) ? 'cancelled' : 'failed';
}

/** The rounds that an ended panel waited for: all but the members that the quorum left behind. */
export function countedIn(panel: Panel): Round[] {
  if (!isQuorate(panel)) return roundsOf(panel);
  const earliestFirst = answeredIn(panel).toSorted((one, other) => one.endedAt! - other.endedAt!);
  return roundsOf({ ...panel, members: earliestFirst.slice(0, quorumOf(panel)) });
}

export function endOf(panel: Panel): number | null {
  return hasEnded(stepOf(panel)) ? Math.max(...countedIn(panel).map(({ endedAt }) => endedAt!)) : null;
}
