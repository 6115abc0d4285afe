import { beforeSentinel } from '../../../machines/round/sentinel.ts';
import { focusDiffers } from '../../../machines/round/state.ts';
import type { ProgressSample } from '../../../src/contract/rounds/file-formats.ts';
import { sha256 } from '../../../src/base/files.ts';
import type { Store } from '../../../src/store/connection.ts';
import { addProgressSample } from '../../../src/store/progress.ts';
import { isSilent } from '../network-witness.ts';
import type { EffectContext } from '../effect-context.ts';
import type { Observations } from './verdict.ts';

const EVERY_MS = 1000;
/** An unchanged text is stored at every fifth sample. */
const STILL_SAMPLES = 5;
const TAIL_CHARS = 200;

/**
 * Records the user's focus and the answer's growth. Both are only for the receipt and the output files, and decide
 * nothing.
 */
export class ProgressMonitor {
  private lastAt = 0;
  private last: ProgressSample | undefined;

  constructor(
    private readonly context: EffectContext,
    private readonly store: Store,
  ) {}

  /** Only the first focus, the first move and the last are committed, however often the person changes tabs. */
  async noteFocus(when: 'midway' | 'last'): Promise<void> {
    const { round, tab } = this.context;
    const known = round.focus;
    if (!round.request.tab || (known?.hasMoved && when === 'midway')) return;
    const focus = await tab.hub.ask('Surf.focus', {}).catch(() => undefined);
    if (focus && (!known || focusDiffers(known.after, focus))) await this.context.report({ type: 'focus.seen', focus });
  }

  async noteProgress(observations: Observations, isLast: boolean): Promise<void> {
    if (!isLast && Date.now() - this.lastAt < EVERY_MS) return;
    this.lastAt = Date.now();
    if (!isLast) await this.noteFocus('midway');
    const { id, request } = this.context.round;
    if (!request.files || this.store.status !== 'ready') return;
    const sample = (this.last = await this.sampleOf(observations));
    if (isLast || sample.unchanged % STILL_SAMPLES === 0) void addProgressSample(this.store, id, sample);
  }

  private async sampleOf({ reading, snapshot }: Observations): Promise<ProgressSample> {
    const { context, last } = this;
    const isStreamed = !isSilent(reading);
    const text = isStreamed ? context.provider.cleanAnswer(reading.text) : await context.tab.script('answerText');
    const isClosed = (answer = ''): boolean => beforeSentinel(answer, context.round.request.sentinel) !== null;
    const [at, hash] = [context.now(), sha256(text)];
    const same = last?.sha256 === hash ? last : undefined;
    return {
      at,
      chars: text.length,
      sha256: hash,
      tail: text.slice(-TAIL_CHARS).toWellFormed(),
      changedAt: same?.changedAt ?? at,
      unchanged: same ? same.unchanged + 1 : 0,
      source: isStreamed ? 'stream' : 'dom',
      endsInSentinel: isClosed(text),
      pageEndsInSentinel: isClosed(snapshot?.turn?.answer?.tail),
      messageId: reading.messageIds.at(-1) ?? snapshot?.turn?.answer?.id ?? null,
      turnIndex: snapshot?.turn?.index ?? null,
      isHidden: snapshot?.isHidden ?? null,
      hiddenCount: (last?.hiddenCount ?? 0) + Number(!!snapshot?.isHidden),
    };
  }
}
