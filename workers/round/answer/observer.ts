import type { Observed } from '../../../machines/round/events.ts';
import { nonceOf } from '../../../machines/round/sentinel.ts';
import { Stopwatch, withTimeout } from '../../../src/base/time.ts';
import type { PageSnapshot } from '../../../src/browser/injected/chat/types.ts';
import type { EffectContext } from '../effect-context.ts';
import { conversationIn } from '../navigation.ts';
import { isSilent, isStreaming } from '../network-witness.ts';
import { gatherEvidence, pageGoesFurther } from './compare.ts';
import type { FinishEvidence } from './finish-rule.ts';
import type { Observations } from './verdict.ts';

/** How long the page may take over the snapshot that a finished stream is checked against. */
const CROSS_CHECK_MS = 2000;
/** The least time between two snapshots while the site's stream is being read. */
const PAGE_PACE_BESIDE_STREAM_MS = 1000;
/** How long a stream may lag behind a page that shows the whole answer. After that, its end mark has probably changed. */
const STALL_MS = 5000;

/** Reads the traffic and the page together. It takes few snapshots while the site's stream is doing the work. */
export class Observer {
  private snapshot: PageSnapshot | undefined;
  private readonly sinceSnapshot = new Stopwatch();
  private readonly sinceProgress = new Stopwatch();
  private streamedChars = 0;

  constructor(private readonly context: EffectContext) {}

  async next(): Promise<Observations> {
    const { network } = this.context;
    await this.refresh();
    if (this.hasStreamMissedTheEnd()) network.distrustReading();
    const evidence =
      network.reading.status === 'finished' ? undefined : await gatherEvidence(this.context, this.snapshot);
    if (this.hasStreamStalled(evidence)) network.distrustReading();
    const { reading } = network;
    return {
      evidence,
      reading,
      sentMessageId: network.sentMessage?.messageId ?? undefined,
      streamIsOpen: network.isOpen,
      hasNothingOpen: isSilent(reading) && network.general.hasNothingOpen,
      isPolling: isSilent(reading) && network.general.isPolling,
      snapshot: this.snapshot,
    };
  }

  private async refresh(): Promise<void> {
    const { network, tab } = this.context;
    const { reading } = await network.update();
    if (reading.status === 'finished') {
      this.snapshot = await withTimeout(CROSS_CHECK_MS, 'A snapshot', tab.script('look')).catch(() => undefined);
    } else if (!isStreaming(reading) || this.sinceSnapshot.ms >= PAGE_PACE_BESIDE_STREAM_MS) {
      this.snapshot = await tab.script('look');
      this.sinceSnapshot.restart();
      // The stream runs ahead of the page, so its reading must not be the older of the two.
      await network.update();
    }
  }

  private hasStreamMissedTheEnd(): boolean {
    const { reading } = this.context.network;
    const [nonce, shown] = [nonceOf(this.context.round.request.sentinel), this.snapshot?.turn?.answer];
    const lacksSentinel = reading.status === 'finished' && !reading.text.includes(nonce);
    return lacksSentinel && !!shown && !shown.mayBeThinking && pageGoesFurther(reading, shown, nonce);
  }

  private hasStreamStalled(evidence: FinishEvidence | undefined): boolean {
    const { reading } = this.context.network;
    const isPageDone = evidence?.sentinel === 'whole' && !evidence.isGenerating;
    if (!isPageDone || reading.text.length !== this.streamedChars) this.sinceProgress.restart();
    this.streamedChars = reading.text.length;
    return isStreaming(reading) && this.sinceProgress.ms >= STALL_MS;
  }
}

/** What the observations add to the round's record. */
export function observedIn(context: EffectContext, { reading, snapshot }: Observations): Observed {
  const named = reading.conversationId === null ? null : context.provider.conversationWithId(reading.conversationId);
  const shown = snapshot?.turn ? conversationIn(context, snapshot) : null;
  return {
    conversation: named && shown?.id !== named.id ? named : shown,
    model: reading.model ?? snapshot?.turn?.answer?.model,
    fallback: snapshot?.fallback,
  };
}
