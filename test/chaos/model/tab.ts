import type { Problem } from '../../../machines/round/problems.ts';
import type { Conversation } from '../../../machines/round/record.ts';
import type { Process } from './scheduler.ts';
import type { Message, Prompt } from './site.ts';
import type { TabQueue } from './store.ts';
import type { World } from './world.ts';

interface Latch {
  id: string;
  status: 'armed' | 'fired' | 'revoked';
  blockedClick: boolean;
}

/** One document. Loading another loses its draft, its latch and any send that has yet to leave. */
export interface Page {
  /** Null for a new chat or a blank page. */
  conversation: Conversation | null;
  draft?: Prompt;
  latch?: Latch;
  /** The round's own message. */
  turn?: Message;
}

/** The hub's watch on the network since a latch was armed. It outlives workers, but not the tab. */
interface Recording {
  latchId: string;
  sends: { rejection?: Problem }[];
}

/** Made once, since a stack trace costs more than the rest of a run's step. */
export const LEASE_LOST = new Error('The lease or the tab is lost.');

const MAX_SEND_DELAY_MS = 600;

/** A browser tab, behind the hub's fence. */
export class Tab {
  readonly queue: TabQueue = { lock: undefined, epoch: 0 };
  /** Undefined while the tab is closed. */
  page: Page | undefined;
  recording: Recording | undefined;
  private fence = 0;
  private clickOnItsWay = false;

  constructor(private readonly world: World) {}

  get armedLatch(): Latch | undefined {
    return this.page?.latch?.status === 'armed' ? this.page.latch : undefined;
  }

  attach(epoch: number): void {
    this.page ??= { conversation: null };
    this.fence = Math.max(this.fence, epoch);
    this.reach(epoch);
    this.drain();
  }

  /** Every message of a worker passes here. */
  reach(epoch: number): Page {
    if (!this.page || (epoch < this.fence && this.world.sabotage !== 'no_epoch_check')) throw LEASE_LOST;
    return this.page;
  }

  load(epoch: number, page: Page): Page {
    this.reach(epoch);
    return (this.page = page);
  }

  arm(epoch: number, latchId: string): void {
    const page = this.reach(epoch);
    this.recording = { latchId, sends: [] };
    if (this.world.sabotage !== 'no_latch') page.latch = { id: latchId, status: 'armed', blockedClick: false };
  }

  revoke(epoch: number): Page {
    const page = this.reach(epoch);
    if (page.latch?.status === 'armed') page.latch.status = 'revoked';
    return page;
  }

  click(epoch: number): void {
    this.reach(epoch);
    this.clickOnItsWay = true;
  }

  /** Lands a click that has passed the fence, whether or not its worker is still alive. */
  drain(): void {
    const { page, clickOnItsWay, world } = this;
    this.clickOnItsWay = false;
    if (!clickOnItsWay || !page?.draft) return;
    const { latch, draft } = page;
    if (world.sabotage !== 'no_latch') {
      if (latch?.status !== 'armed') return;
      latch.blockedClick = world.faults.strikes('blocked_click', draft.roundId);
      latch.status = latch.blockedClick ? 'revoked' : 'fired';
      if (latch.blockedClick) return;
    }
    world.note?.(`${draft.roundId}: a click reaches the page`);
    if (!world.faults.strikes('swallowed_click', draft.roundId)) world.clock.start(this.send(page, draft));
  }

  close(): void {
    this.page = this.recording = undefined;
    this.clickOnItsWay = false;
  }

  private *send(page: Page, prompt: Prompt): Process {
    const { dice, faults, site } = this.world;
    yield dice.below(MAX_SEND_DELAY_MS);
    if (this.page !== page) return;
    const send: Recording['sends'][number] = {};
    this.recording?.sends.push(send);
    page.draft = undefined;

    yield dice.below(MAX_SEND_DELAY_MS);
    // A cut looks the same from here, whether it took the request or the reply.
    const isCut = faults.strikes('cut_request', prompt.roundId);
    if (isCut && dice.percent(50)) return;
    const reply = site.receive(prompt, page.conversation);
    if (isCut || this.page !== page) return;
    if ('code' in reply) send.rejection = reply;
    else [page.turn, page.conversation] = [reply, reply.conversation];
  }
}
