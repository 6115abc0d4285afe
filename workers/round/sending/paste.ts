import { SEND_TURN_MS } from '../../../machines/round/policy.ts';
import type { EffectContext } from '../effect-context.ts';

/** Between two of these, a round can be cancelled. */
const PASTES = /[^]{1,4000}/gu;

/** Pastes text into the composer, for no longer in all than a round may keep the others from typing. */
export class PromptPaster {
  private spentMs = 0;

  constructor(private readonly context: Pick<EffectContext, 'tab' | 'signal' | 'pageMs'>) {}

  /** False if the time ran out first. */
  async type(text: string): Promise<boolean> {
    const { tab, signal, pageMs } = this.context;
    for (const [piece] of text.matchAll(PASTES)) {
      signal.throwIfAborted();
      if (this.spentMs > SEND_TURN_MS) return false;
      const startedAt = Date.now();
      await tab.script('type', piece);
      // A page is not waited on for longer than `pageMs`: the rest was the machine's sleep.
      this.spentMs += Math.min(Date.now() - startedAt, pageMs);
    }
    return true;
  }
}
