import type { Chosen } from '../../conversation.ts';
import type { Conditions } from '../../conditions.ts';
import type { SitePageData, SiteSkin } from '../skin.ts';
import { request } from '../wires/requests.ts';
import { novelClient, wireOf } from '../novel-format.ts';
import type { Chat, Client, Outgoing, PageTurn } from '../wires/wire.ts';

const POLL_MS = 250;

/** What the app does about the traffic. */
interface Listener {
  chosen(): Chosen;
  accepted(): void;
  changed(): void;
  throttled(): void;
}

const pause = (): Promise<void> => new Promise((resolve) => setTimeout(resolve, POLL_MS));

/** The page's conversation, kept up to date through whichever wire the site speaks. */
export class Connection implements Chat {
  readonly conditions: Conditions;
  readonly turns: PageTurn[] = [];
  conversationId: string;
  /** Set once the app is drawn, which is after the stored conversation has come. */
  listener?: Listener;
  private readonly waiting = new Set<() => void>();
  private readonly client: Client;
  private isAccepted = false;

  constructor(
    private readonly boot: SitePageData,
    skin: SiteSkin,
  ) {
    this.conditions = boot.conditions;
    this.conversationId = boot.conversationId ?? skin.mintId();
    this.client = wireOf(skin, boot.conditions)?.connect(this) ?? novelClient(this, skin, boot.conversation);
  }

  async load(): Promise<void> {
    this.turns.push(...(await this.client.load()));
  }

  /** Resolves with false if the site refused the message, and otherwise once it has been answered. */
  async send(turn: PageTurn): Promise<boolean> {
    this.isAccepted = false;
    await this.client.send(turn).catch((error: unknown) => {
      if (!this.isAccepted) throw error;
    });
    // A stream that was cut before it said anything has not refused the message.
    if (!this.isAccepted && turn.reply.ending) return false;
    await this.finish(turn);
    return true;
  }

  /** Follows a turn to its end, however often its stream is cut. */
  async finish(turn: PageTurn): Promise<void> {
    while (!turn.reply.ending) await (this.client.resume?.(turn) ?? this.poll(turn)).catch(pause);
  }

  stop(): void {
    if (this.client.stop) this.client.stop();
    else void fetch(`/sim/stop?id=${this.conversationId}`, { method: 'POST' });
  }

  typing(): void {
    this.client.typing?.();
  }

  chosen(): Chosen {
    const { model, effort, tool } = this.listener?.chosen() ?? this.boot.chosen;
    return { model, effort, tool };
  }

  accept(conversationId = this.conversationId): void {
    if (this.isAccepted) return;
    [this.isAccepted, this.conversationId] = [true, conversationId];
    this.listener?.accepted();
  }

  changed(): void {
    for (const check of this.waiting) check();
    this.listener?.changed();
  }

  until(test: () => unknown): Promise<void> {
    return new Promise((resolve) => {
      const check = (): unknown => test() && (this.waiting.delete(check), resolve());
      this.waiting.add(check);
      check();
    });
  }

  async post(url: string, outgoing: Outgoing): Promise<Response> {
    const headers = { 'sim-chosen': JSON.stringify(this.chosen()), ...outgoing.headers };
    const response = await request(url, { ...outgoing, headers });
    if (response.ok && response.headers.has('sim-throttled')) this.listener?.throttled();
    return response;
  }

  private async poll({ reply }: PageTurn): Promise<void> {
    await pause();
    const stored = (await this.client.load())[this.turns.length - 1];
    Object.assign(reply, stored?.reply, { messageId: reply.messageId, posing: reply.posing });
    this.changed();
  }
}
