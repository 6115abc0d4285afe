import { composerContent } from './composer.ts';
import {
  composerBox,
  controlStates,
  findComposer,
  findLockedComposer,
  findSend,
  findStop,
  hasNoSend,
  LOCKED,
  stopsInHeader,
  type ControlStates,
} from './fallback/composer-controls.ts';
import { scrollToFirstText } from './fallback/user-message.ts';
import { contains, shown, textIn } from './query.ts';
import { Turn } from './turn.ts';
import { NOTHING, type ChatConfig, type Layout } from './types.ts';

export type ControlName = 'composer' | 'send' | 'stop';

/** How long a selector may miss. A loading page shows a stand-in composer, and Send may get its attributes late. */
const GRACE_MS: Record<ControlName, number> = { composer: 1000, send: 1000, stop: 0 };

/** Finds a chat page's controls and our turn: by the site's selectors or, if those miss, by role and structure. */
export class ChatPage {
  private readonly missedSince = new Map<ControlName, number>();
  private seenNonce: string | undefined;
  private whenEmpty: ControlStates | undefined;
  private earlierStops: HTMLElement[] | undefined;
  private typedAt = Infinity;

  constructor(private readonly config: () => ChatConfig) {}

  /** The front end whose marker is visible or, since a marker can break too, the first of which anything is. */
  get layout(): Layout {
    const { layouts } = this.config().page;
    if (layouts.length === 1) return layouts[0]!;
    const shows = (...selectors: string[]): boolean => selectors.some((selector) => shown(selector).length > 0);
    return (
      layouts.find(({ marker }) => shows(marker)) ??
      layouts.find(({ composer, send, userText, answer }) => shows(composer, send, userText, answer)) ??
      layouts[0]!
    );
  }

  known(name: ControlName): HTMLElement | undefined {
    return shown(this.layout[name]).at(-1);
  }

  /** The best guess at a control, good enough for watching and for blocking a send. To act on it, use `find`. */
  likely(name: ControlName): HTMLElement | undefined {
    const known = this.known(name);
    if (known || name === 'composer') return known ?? findComposer(this.layout.send === NOTHING);
    if (name === 'stop') return this.likelyStop();
    const composer = this.likely('composer');
    const [send, stop] = [composer && findSend(composer, this.whenEmpty, this.hasSettled), this.known('stop')];
    // In an unknown language, Stop also looks like a newly enabled control.
    return send && stop && (contains(send, stop) || contains(stop, send)) ? undefined : send;
  }

  /** A control to act on. The fallback's result counts only after the selector's grace period. */
  find(name: ControlName): HTMLElement | undefined {
    const known = this.known(name);
    if (known) this.missedSince.delete(name);
    const found = known ?? this.likely(name);
    if (known || !found || this.layout[name] === NOTHING) return found;
    if (document.readyState === 'loading') return undefined;
    if (!this.missedSince.has(name)) this.missedSince.set(name, performance.now());
    return performance.now() - this.missedSince.get(name)! >= GRACE_MS[name] ? found : undefined;
  }

  /** The controls among `names` that only the fallback finds. */
  byFallback(names: ControlName[]): ControlName[] {
    return names.filter((name) => !this.known(name) && this.find(name));
  }

  /** Records the controls before the first keystroke, so that those that typing enables can be recognised. */
  noteBeforeTyping(): void {
    const composer = this.find('composer');
    this.whenEmpty = composer && controlStates(composer);
    this.earlierStops = stopsInHeader();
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

  /** Whether the composer is disabled, as on some sites while they answer. */
  get isLocked(): boolean {
    return !!this.anyComposer?.matches(LOCKED);
  }

  /** The composer, even while it is locked. */
  get anyComposer(): HTMLElement | undefined {
    return this.likely('composer') ?? findLockedComposer();
  }

  turn(nonce = this.config().nonce): Turn | undefined {
    const { layout } = this;
    const turn = Turn.find(layout, nonce, () => {
      const composer = this.anyComposer;
      return composer && composerBox(composer);
    });
    if (turn) this.seenNonce = nonce;
    else if (shown(`${layout.userText}, ${layout.answer}`).length === 0 && this.hasShown(nonce)) scrollToFirstText();
    return turn;
  }

  /** Whether the page has had time to render a Send button for what we typed. */
  private get hasSettled(): boolean {
    return performance.now() - this.typedAt >= GRACE_MS.send;
  }

  /** The Stop button. One in the header counts only if it appeared after typing began, since it may be permanent. */
  private likelyStop(): HTMLElement | undefined {
    const composer = this.anyComposer;
    const { earlierStops } = this;
    const added = () => earlierStops && stopsInHeader().find((stop) => !earlierStops.includes(stop));
    return (composer && findStop(composer)) ?? added();
  }

  /** Whether our message has been seen on this page, or its sentinel is on the page outside the composer. */
  private hasShown(nonce: string): boolean {
    if (this.seenNonce === nonce) return true;
    const isOnPage = !!document.body && textIn(document.body).includes(nonce);
    return isOnPage && !composerContent(this.likely('composer')).includes(nonce);
  }
}
