import type { Round } from './record.ts';
import { hasEnded, continuationIdOf } from './state.ts';

export type PanelTerms = NonNullable<Round['request']['panel']>;

/** A panel has no record of its own. Each of its rounds carries its terms, and where it stands follows from them. */
export interface Panel {
  terms: PanelTerms;
  /** The round that has the panel's key and prompt, even if a sequel has taken its seat. */
  first: Round;
  /** In the order of `terms.sites`. */
  members: Round[];
  judge: Round | undefined;
}

export const panelSteps = ['asking', 'judging', 'captured', 'failed', 'cancelled'] as const;
export type PanelStep = (typeof panelSteps)[number];

/** A judge needs something to compare. */
export const FEWEST_COMPARED = 2;

/** A judge knows an answer by its letter and not by its site, since it may favour its own. */
export const letterOf = (position: number): string => String.fromCodePoint(65 + position);

/** Undefined if a member is missing. Of a cut-off round and its sequels, the last stands for them all. */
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

/** Without a stated quorum, a site that fails does not keep the judge from the other answers. A cancel does. */
export function lacksJudge(panel: Panel): boolean {
  const { terms, judge } = panel;
  if (!terms.judge || judge || isAsking(panel) || wasStopped(panel)) return false;
  return answeredIn(panel).length >= (terms.quorum ?? FEWEST_COMPARED);
}

/** The judge of a panel from a backup may have been asked after the backup was made. */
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
