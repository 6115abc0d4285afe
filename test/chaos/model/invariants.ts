import { problems } from '../../../machines/round/problems.ts';
import type { Round } from '../../../machines/round/record.ts';
import { hasEnded } from '../../../machines/round/state.ts';
import { rightAnswerTo } from './site.ts';
import type { Row } from './store.ts';
import type { World } from './world.ts';

/** Checks the records against the site's ledger. A run goes on after a violation, to show what it leads to. */
export class Invariants {
  readonly violations = new Set<string>();

  constructor(private readonly world: World) {}

  /** What must hold at every moment. */
  check({ round, resends, text }: Row): void {
    const { site } = this.world;
    const messages = site.ledger.filter(({ roundId }) => roundId === round.id);
    const allowances = new Set(messages.map((message) => message.resends));
    if (allowances.size < messages.length) this.report(round, 'was sent twice');
    if (round.sent === 'no' && allowances.has(resends)) this.report(round, 'says "sent: no", but the site has it');
    if (round.sent === 'yes' && messages.length === 0) this.report(round, 'says "sent: yes", but the site has nothing');
    if (round.step !== 'captured') return;
    if (text !== rightAnswerTo(round.id) || round.answer?.hash !== text) this.report(round, 'has the wrong answer');
    if (!messages.some(({ conversation }) => conversation.id === round.conversation?.id))
      this.report(round, 'names the wrong conversation');
  }

  /** What must hold once the faults have stopped and nothing more happens. */
  checkAtRest(): void {
    const rounds = this.world.store.rows.map(({ round }) => round);
    const parked = rounds.filter(awaitsDecision);
    for (const round of rounds) {
      const isBehindParked =
        round.step === 'queued' &&
        parked.some(({ conversation }) => conversation && conversation.id === round.conversation?.id);
      if (!hasEnded(round.step) && !awaitsDecision(round) && !isBehindParked)
        this.report(round, `is lost in ${round.step}`);
      if (round.step === 'failed' && !round.problem) this.report(round, 'failed without a reason');
    }
  }

  private report({ id }: Round, what: string): void {
    const violation = `${id} ${what}`;
    if (!this.violations.has(violation)) this.world.note?.(`VIOLATION: ${violation}`);
    this.violations.add(violation);
  }
}

/** The site is usable again by then, so a round that still waits for a sign-in has been forgotten. */
function awaitsDecision({ step, problem }: Round): boolean {
  return step === 'needsHuman' && problem !== null && problems[problem.code] === 'decide';
}
