import { contentOf } from './composer.ts';
import { layoutOf, shown } from './dom.ts';
import {
  boxOf,
  controlsAtRest,
  findComposer,
  findLockedComposer,
  findSend,
  findStop,
  hasNoSend,
  LOCKED,
  stopsInHeader,
  type AtRest,
} from './fallback/controls.ts';
import { scrollToFirstText } from './fallback/message.ts';
import { contains, textIn } from './tree.ts';
import { Turn } from './turn.ts';
import { NOTHING, type Brief, type Layout } from './types.ts';

export type Part = 'composer' | 'send' | 'stop';

/** A page that is waking shows a stand-in for its composer, and a send control may be slow to take on its marks. */
const PATIENCE_MS: Record<Part, number> = { composer: 1000, send: 1000, stop: 0 };

/** The page's parts, each by its known selector or, where that misses, by role and structure. */
export class Parts {
  private readonly missedSince = new Map<Part, number>();
  private seenNonce: string | undefined;
  private atRest: AtRest | undefined;
  private stopsAtRest: HTMLElement[] | undefined;
  private typedAt = Infinity;

  constructor(private readonly brief: () => Brief) {}

  get layout(): Layout {
    return layoutOf(this.brief().page);
  }

  known(part: Part): HTMLElement | undefined {
    return shown(this.layout[part]).at(-1);
  }

  /** For watching, and for blocking a send. Acting takes `find`. */
  likely(part: Part): HTMLElement | undefined {
    const known = this.known(part);
    if (known || part === 'composer') return known ?? findComposer(this.layout.send === NOTHING);
    if (part === 'stop') return this.likelyStop();
    const composer = this.likely('composer');
    const [send, stop] = [composer && findSend(composer, this.atRest, this.hasSettled), this.known('stop')];
    // In a language that we do not know, Stop too is a control that has come to life.
    return send && stop && (contains(send, stop) || contains(stop, send)) ? undefined : send;
  }

  /** The fallback's find counts once the known selector has had its time. */
  find(part: Part): HTMLElement | undefined {
    const known = this.known(part);
    if (known) this.missedSince.delete(part);
    const found = known ?? this.likely(part);
    if (known || !found || this.layout[part] === NOTHING) return found;
    if (document.readyState === 'loading') return undefined;
    if (!this.missedSince.has(part)) this.missedSince.set(part, performance.now());
    return performance.now() - this.missedSince.get(part)! >= PATIENCE_MS[part] ? found : undefined;
  }

  /** Those of `parts` that only the fallback finds. */
  byFallback(parts: Part[]): Part[] {
    return parts.filter((part) => !this.known(part) && this.find(part));
  }

  /** Before the first letter, so that what it brings to life can be told. */
  noteRest(): void {
    const composer = this.find('composer');
    this.atRest = composer && controlsAtRest(composer);
    this.stopsAtRest = stopsInHeader();
    this.missedSince.delete('send');
  }

  noteTyping(): void {
    this.typedAt = performance.now();
  }

  /** The composer, on a site that has no send control and sends by Enter. */
  get enterField(): HTMLElement | undefined {
    const composer = this.layout.send === NOTHING && this.hasSettled ? this.find('composer') : undefined;
    return composer && !this.likely('send') && hasNoSend(composer) ? composer : undefined;
  }

  /** The page takes no message just now, as some do while they answer. */
  get isLocked(): boolean {
    return !!this.anyComposer?.matches(LOCKED);
  }

  /** The composer, even while it is locked. */
  get anyComposer(): HTMLElement | undefined {
    return this.likely('composer') ?? findLockedComposer();
  }

  turn(nonce = this.brief().nonce): Turn | undefined {
    const { layout } = this;
    const turn = Turn.find(layout, nonce, () => {
      const composer = this.anyComposer;
      return composer && boxOf(composer);
    });
    if (turn) this.seenNonce = nonce;
    else if (shown(`${layout.userText}, ${layout.answer}`).length === 0 && this.hasHad(nonce)) scrollToFirstText();
    return turn;
  }

  /** The page has had its time to draw a Send for what we typed. */
  private get hasSettled(): boolean {
    return performance.now() - this.typedAt >= PATIENCE_MS.send;
  }

  /** One in the header counts only if it came after we began to type: a page may always have one there. */
  private likelyStop(): HTMLElement | undefined {
    const composer = this.anyComposer;
    const { stopsAtRest } = this;
    return (
      (composer && findStop(composer)) ?? (stopsAtRest && stopsInHeader().find((stop) => !stopsAtRest.includes(stop)))
    );
  }

  /** Our message was on this page, or its sentinel is, and not as a draft. */
  private hasHad(nonce: string): boolean {
    if (this.seenNonce === nonce) return true;
    return (
      !!document.body && textIn(document.body).includes(nonce) && !contentOf(this.likely('composer')).includes(nonce)
    );
  }
}
