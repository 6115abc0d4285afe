import { SEND_TURN_MS } from '../../../machines/round/policy.ts';
import type { EffectContext } from '../effect-context.ts';

/**
 * The pieces in which a prompt goes to the page, which pastes each in smaller ones. Between two of them the page draws
 * and saves its whole draft, and the round can be cancelled.
 */
const PIECES = /[^]{1,64000}/gu;

/** Pastes text into the composer, for no longer in all than a round may hold the send turn. */
export class PromptPaster {
  private spentMs = 0;

  constructor(private readonly context: Pick<EffectContext, 'tab' | 'signal' | 'pageMs'>) {}

  /** False if the time ran out first. */
  async type(text: string): Promise<boolean> {
    const { tab, signal, pageMs } = this.context;
    for (const { 0: piece, index } of text.matchAll(PIECES)) {
      signal.throwIfAborted();
      if (this.spentMs > SEND_TURN_MS) return false;
      const startedAt = Date.now();
      await tab.script('type', piece, index > 0, index + piece.length === text.length);
      // A page is not waited on for longer than `pageMs`: the rest was the machine's sleep.
      this.spentMs += Math.min(Date.now() - startedAt, pageMs);
    }
    return true;
  }
}
