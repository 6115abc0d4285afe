import type { Conditions } from '../../conditions.ts';
import { MODEL, replyOf, type Turn } from '../../conversation.ts';
import { fileCard } from './attachments.ts';
import { highlighter } from '../../page/highlighter.ts';
import { withTurnMarkup } from '../../page/html.ts';
import { loadImages } from './products.ts';
import type { Skin } from './skin.ts';

const FOLD_AT = 1000;
const MOUNTED_TURNS = 5;

export interface ShownTurn extends Turn {
  /** The page holds the turn, but does not show it yet. */
  isLate?: boolean;
  /** The page lost the stream; the server may have gone on. */
  isInterrupted?: boolean;
}

/** The turns on the page. They are drawn in animation frames, so a hidden tab really stalls. */
export class Thread {
  conversationId: string | undefined;
  readonly turns: ShownTurn[] = [];
  private readonly drawn = new Map<Turn, { element: HTMLElement; state: string }>();
  private isScheduled = false;

  constructor(
    private readonly root: HTMLElement,
    private readonly skin: Skin,
    private readonly conditions: Conditions,
    private readonly afterDraw: () => void,
  ) {}

  get showsStop(): boolean {
    const last = this.turns.at(-1);
    const reply = last && replyOf(last);
    return !!reply && !reply.ending && !reply.posing;
  }

  turnAround(element: Element): Turn | undefined {
    return [...this.drawn].find(([, drawn]) => drawn.element.contains(element))?.[0];
  }

  redraw(): void {
    if (this.isScheduled) return;
    this.isScheduled = true;
    requestAnimationFrame(() => {
      this.isScheduled = false;
      this.draw();
      loadImages(this.root);
      this.afterDraw();
    });
  }

  private draw(): void {
    const mounted = this.turns.filter(({ isLate }) => !isLate).slice(-MOUNTED_TURNS);
    for (const [turn, { element }] of this.drawn) if (!mounted.includes(turn)) element.remove();
    for (const [index, turn] of mounted.entries()) {
      const drawn = this.drawn.get(turn) ?? {
        element: this.root.appendChild(document.createElement('div')),
        state: '',
      };
      const state = [
        index,
        turn.updates.length,
        turn.isInterrupted,
        turn.cards?.length,
        this.conversationId,
        highlighter.isLoaded,
      ].join();
      if (drawn.state !== state)
        drawn.element.innerHTML = withTurnMarkup(this.markup(turn, index), this.conditions.turnMarkup);
      this.drawn.set(turn, { ...drawn, state });
    }
  }

  private markup(turn: ShownTurn, index: number): string {
    const reply = replyOf(turn);
    const isFolded = turn.prompt.length > FOLD_AT;
    return this.skin.turn({
      index,
      messageId: this.conditions.misreportsMessage ? `ffff${turn.id.slice(4, -1)}x` : turn.id,
      conversationId: this.conversationId ?? '',
      // A long prompt comes back reformatted.
      prompt: isFolded ? turn.prompt.replaceAll(/[*#`]/g, '').replaceAll(/\n+/g, '\n') : turn.prompt,
      isFolded,
      model: turn.model ?? MODEL,
      cards: turn.cards?.map(fileCard).join('') ?? '',
      reply: turn.isInterrupted
        ? { ...reply, error: 'Connection interrupted. Waiting for the complete answer' }
        : reply,
      looksFinished: reply.ending !== null || reply.posing,
    });
  }
}
