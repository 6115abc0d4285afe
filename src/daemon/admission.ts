import { existsSync } from 'node:fs';
import type { FailedAttempt } from '../../machines/round/events.ts';
import type { Conversation, Round } from '../../machines/round/record.ts';
import { nonceOf } from '../../machines/round/sentinel.ts';
import { isWaitedOut } from '../../machines/round/stalls.ts';
import { hasEnded } from '../../machines/round/state.ts';
import { awaitsAdmission } from '../../machines/round/tags.ts';
import type { Hub } from '../browser/hub/hub.ts';
import { ensureLastPart } from '../engine/rounds/continuations.ts';
import type { Services } from '../engine/services.ts';
import { WarmTabs } from '../engine/tabs/warm-tabs.ts';
import { announcePresence } from '../engine/fleet.ts';
import { crashWindow } from '../base/crash-window.ts';
import { failureOf, messageOf } from '../base/errors.ts';
import { Wakeup } from '../base/time.ts';
import { readAccount, slotsTaken, waitingRounds, type AccountState } from '../store/accounts.ts';
import { advance, type Advance } from '../store/advance.ts';
import { enqueueJob } from '../store/queues.ts';
import { findRound, type LoadedRound } from '../store/records.ts';
import { mintTabId } from '../store/tabs.ts';

const PAGE_SIZE = 50;
const SAFETY_POLL_MS = 10_000;
const RETRY_MS = 1000;

/** Gives an account's waiting rounds a slot and a tab, in order, skipping those that something else holds up. */
export class Admission {
  readonly changed = new Wakeup();
  readonly warmTabs: WarmTabs;
  /** Other profiles' accounts that had the same login as this one at the last pass. */
  sameLoginAccounts: string[] = [];
  /** The failed attempts in a row, to reach the browser and to admit each round. */
  private browserFailures = 0;
  private readonly failures = new Map<string, number>();

  constructor(
    private readonly services: Services,
    private readonly hub: Hub,
    private readonly profile: string,
    private readonly account: string,
  ) {
    this.warmTabs = new WarmTabs(services, hub, profile, account);
  }

  async run(): Promise<never> {
    for (;;) {
      const pauseMs = await this.pass().catch((err: unknown) => {
        this.services.log.error({ err }, 'Admission failed.');
        return RETRY_MS;
      });
      await this.changed.wait(Math.min(pauseMs, SAFETY_POLL_MS));
    }
  }

  /** Admits what can be admitted now. Returns how long the next pass can wait if no event comes. */
  private async pass(): Promise<number> {
    const { store, settings, paths } = this.services;
    const state = await readAccount(store, this.account);
    this.sameLoginAccounts = state.sameLoginAccounts.map(({ account }) => account);
    if (state.coolUntil) return state.coolUntil - state.now;
    const free = settings.accountConcurrency - slotsTaken(state);
    const isHeldElsewhere =
      state.holders.length === 0 && state.sameLoginAccounts.some(({ holders }) => holders.length > 0);
    const mayAdmit = state.queued > 0 && free > 0 && !state.paused && !isHeldElsewhere && !existsSync(paths.draining);
    const wasUnreachable = !!state.machine?.profiles.find(({ name }) => name === this.profile)?.trouble;
    if ((mayAdmit || wasUnreachable) && !(await this.reachBrowser(wasUnreachable)))
      return mayAdmit ? RETRY_MS : Infinity;
    if (mayAdmit) await this.fill(state, free);
    return Infinity;
  }

  /** Whether the browser can be reached. While it is away a round stays queued, where another profile that it names can take it. */
  private async reachBrowser(wasUnreachable: boolean): Promise<boolean> {
    const browser = this.hub.browserOf(this.profile);
    const trouble = await browser.link().then(() => undefined, failureOf);
    const isReachable = !trouble;
    this.browserFailures = trouble ? this.browserFailures + 1 : 0;
    // The fleet is told only of a change.
    if (isReachable === wasUnreachable) await announcePresence(this.services, this.hub);
    // Only the first round in line reports it, so that a long queue gives one notice.
    for (const id of trouble ? await waitingRounds(this.services.store, this.account, 0, 1) : []) {
      const code = isWaitedOut(trouble!.code) ? trouble!.code : 'browser_unreachable';
      await this.reportFailure(id, { code, message: trouble!.message, attempts: this.browserFailures });
    }
    return isReachable;
  }

  private reportFailure(id: string, failed: FailedAttempt): Promise<Advance> {
    return advance(this.services.store, id, { type: 'attempt.failed', ...failed });
  }

  /** Admits a round. One that fails each time is parked in the end, so that it does not hold up the queue unseen. */
  private async admitOrReport(loaded: LoadedRound, busy: Set<string>): Promise<Advance['outcome']> {
    const { id } = loaded.round;
    const attempts = (this.failures.get(id) ?? 0) + 1;
    this.failures.delete(id);
    return this.admit(loaded, busy).catch(async (error: unknown) => {
      const { outcome } = await this.reportFailure(id, { code: 'internal', message: messageOf(error), attempts });
      if (outcome !== 'committed') this.failures.set(id, attempts);
      throw error;
    });
  }

  private async fill({ holders, budgets }: AccountState, free: number): Promise<void> {
    const { store } = this.services;
    let budget = Math.min(...budgets.map(({ limit, used }) => limit - used));
    // Parents, tabs and conversations that held up an earlier round hold up the later ones too, which keeps their order.
    const busy = new Set<string>();
    for (let skipped = 0; ;) {
      const ids =
        holders.length > 0
          ? holders.slice(skipped).map(({ id }) => id)
          : await waitingRounds(store, this.account, skipped, PAGE_SIZE);
      if (ids.length === 0) return;
      for (const id of ids) {
        const loaded = await findRound(store, id);
        const needsBudget = loaded?.round.sent === 'no';
        // Resumed rounds come first, and one that has been sent needs no budget.
        if (needsBudget && budget <= 0 && !loaded.round.resumed) return;
        const isEligible = loaded && awaitsAdmission(loaded.round) && (!needsBudget || budget > 0);
        const outcome = isEligible ? await this.admitOrReport(loaded, busy) : 'ignored';
        if (outcome === 'no_slot' || outcome === 'account_held' || (outcome === 'committed' && --free === 0)) return;
        if (outcome === 'committed' && needsBudget) budget--;
        if (outcome !== 'committed' || holders.length > 0) skipped++;
      }
    }
  }

  /**
   * The conversation that a round is to use, or null for a new chat. Undefined if it cannot be admitted: its parent is
   * still running, is in another profile, or has no answer to follow, in which case this also fails the round.
   */
  private async destinationOf(round: Round, busy: Set<string>): Promise<Conversation | null | undefined> {
    const { store } = this.services;
    const { parentId } = round.request;
    if (parentId === null || round.conversation || round.rolledOverFrom) return round.conversation;
    if (busy.has(parentId)) return undefined;
    const named = await findRound(store, parentId);
    const parent = named && (await ensureLastPart(store, named.round));
    if (parent?.step === 'captured' && round.request.transcript) return null;
    if (parent?.step === 'captured' && parent.conversation)
      return parent.request.profile === this.profile ? parent.conversation : undefined;
    if (parent && !hasEnded(parent.step)) return void busy.add(parentId);
    const why = !parent
      ? 'is no longer stored'
      : parent.step === 'captured'
        ? 'never got a lasting address'
        : `is ${parent.step}`;
    await advance(store, round.id, {
      type: 'parent.failed',
      problem: { code: 'parent_failed', message: `Its parent, round ${parent?.id ?? parentId}, ${why}.` },
    });
    return undefined;
  }

  private async admit({ round, revision }: LoadedRound, busy: Set<string>): Promise<Advance['outcome']> {
    const { store, settings, paths } = this.services;
    const conversation = await this.destinationOf(round, busy);
    const { tab } = round.request;
    if (tab && !round.holdsTab && busy.has(tab.targetId)) return 'ignored';
    if (conversation === undefined || (conversation && !round.holdsConversation && busy.has(conversation.id)))
      return 'ignored';

    const tabId = round.holdsTab ? round.tabId! : await mintTabId(store);
    const event = {
      type: 'admitted',
      profile: this.profile,
      tabId,
      jobId: `${round.id}-${revision}`,
      conversation,
    } as const;
    // A drain may have begun, and found nothing running, while the browser was starting.
    if (existsSync(paths.draining)) return 'account_held';
    const step = await advance(store, round.id, event, {
      slots: settings.accountConcurrency,
      sameLoginAccounts: this.sameLoginAccounts,
    });
    if (step.outcome === 'conversation_taken') busy.add(conversation!.id);
    if (step.outcome === 'tab_taken') busy.add(tab!.targetId);
    if (step.outcome !== 'committed') return step.outcome;

    // Opening the tab now only saves time: the job's own attach opens the tab too, and reports any trouble.
    const takeWarmTab = async () => (round.holdsTab ? undefined : this.warmTabs.takeFor(step.round));
    this.hub.openFor(tabId, nonceOf(round.request.sentinel), takeWarmTab).catch(() => {});
    await enqueueJob(store, step.round);
    crashWindow('after', 'enqueue');
    return step.outcome;
  }
}
