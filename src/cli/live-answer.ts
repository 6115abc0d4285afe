import { GrowingAnswer, PREAMBLE_CHARS } from '../base/growing-answer.ts';
import type { UpdateOf } from '../contract/index.ts';
import { printExact, printPart, say } from './terminal.ts';

/** Prints an answer on a terminal as it grows. */
export class LiveAnswer {
  private shown = new GrowingAnswer();

  readonly update = (round: UpdateOf<'result'>): void => {
    const piece = this.shown.add(round);
    if (piece) printPart(piece);
    // A longer text that changes waits for the end, so that it is printed again only once.
    if (piece !== null || this.shown.text.length >= PREAMBLE_CHARS) return;
    this.restart();
    this.update(round);
  };

  /** Prints what is left of the final answer, or all of it if the site has changed what was shown. */
  finish(answer: string): void {
    const rest = this.shown.restOf(answer);
    if (rest === null) this.restart();
    printExact(rest ?? answer);
  }

  private restart(): void {
    say('\nThe site has replaced the text above. Its answer:\n');
    this.shown = new GrowingAnswer();
  }
}
