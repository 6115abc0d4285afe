import type { Conversation, Round } from '../../machines/round/record.ts';
import { accountOf, awaitsAdmission, hasEnded } from '../../machines/round/state.ts';
import type { Hub } from '../browser/hub/hub.ts';
import type { Services } from '../commands/context.ts';
import { providerNames } from '../contract/limits.ts';
import { crashWindow } from '../home/crash-window.ts';
import { Bell } from '../home/time.ts';
import { readAccount, waitingRounds } from '../store/accounts.ts';
import { advance, type Advance } from '../store/advance.ts';
import { enqueueJob } from '../store/queues.ts';
import { findRound, type Loaded } from '../store/records.ts';
import { mintTabId } from '../store/tabs.ts';

const PAGE = 50;
const SAFETY_POLL_MS = 10_000;

/** Gives an account's waiting rounds a slot and a tab, in order, skipping those that something else holds up. */
class Admission {
  readonly changed = new Bell();

  constructor(
    private readonly services: Services,
    private readonly hub: Hub,
    private readonly account: string,
  ) {}

  async run(): Promise<never> {
    for (;;) {
      const pauseMs = await this.admitWaiting().catch((err: unknown) => {
        this.services.log.error({ err }, 'Admission failed.');
        return 1000;
      });
      await this.changed.wait(Math.min(pauseMs, SAFETY_POLL_MS));
    }
  }

  /** Returns how long it can be left if there is no news. */
  private async admitWaiting(): Promise<number> {
    const { store, settings } = this.services;
    const { now, running, queued, paused, coolUntil, holders } = await readAccount(store, this.account);
    if (coolUntil) return coolUntil - now;
    let free = paused || queued === 0 ? 0 : settings.accountConcurrency - running;
    // Parents and conversations that held up an earlier round hold up the later ones too, which keeps their order.
    const busy = new Set<string>();
    for (let skipped = 0; free > 0;) {
      const ids =
        holders.length > 0
          ? holders.slice(skipped).map(({ id }) => id)
          : await waitingRounds(store, this.account, skipped, PAGE);
      if (ids.length === 0) break;
      for (const id of ids) {
        const loaded = await findRound(store, id);
        const outcome = loaded && awaitsAdmission(loaded.round) ? await this.admit(loaded, busy) : 'ignored';
        if (outcome === 'no_slot' || outcome === 'account_held' || (outcome === 'committed' && --free === 0))
          return Infinity;
        if (outcome !== 'committed' || holders.length > 0) skipped++;
      }
    }
    return Infinity;
  }

  /** Where a round is to go: undefined while its parent runs, or if it has been failed along with its parent. */
  private async destinationOf(round: Round, busy: Set<string>): Promise<Conversation | null | undefined> {
    const { store } = this.services;
    const { parentId } = round.request;
    if (parentId === null || round.conversation || round.rolledOverFrom) return round.conversation;
    if (busy.has(parentId)) return undefined;
    const parent = (await findRound(store, parentId))?.round;
    if (parent?.step === 'captured' && parent.conversation) return parent.conversation;
    if (parent && !hasEnded(parent.step)) return void busy.add(parentId);
    const why = !parent
      ? 'is no longer stored'
      : parent.step === 'captured'
        ? 'never got a lasting address'
        : `is ${parent.step}`;
    await advance(store, round.id, {
      type: 'parent.failed',
      problem: { code: 'parent_failed', message: `Its parent, round ${parentId}, ${why}.` },
    });
    return undefined;
  }

  private async admit({ round, revision }: Loaded, busy: Set<string>): Promise<Advance['outcome']> {
    const { store, settings } = this.services;
    const conversation = await this.destinationOf(round, busy);
    if (conversation === undefined || (conversation && !round.holdsConversation && busy.has(conversation.id)))
      return 'ignored';

    const tabId = round.holdsTab ? round.tabId! : await mintTabId(store);
    const event = { type: 'admitted', tabId, jobId: `${round.id}-${revision}`, conversation } as const;
    const step = await advance(store, round.id, event, { slots: settings.accountConcurrency });
    if (step.outcome === 'conversation_taken') busy.add(conversation!.id);
    if (step.outcome !== 'committed') return step.outcome;

    // Only a head start: the job's own attach opens the tab too, and reports any trouble.
    this.hub.openTab(tabId).catch(() => {});
    await enqueueJob(store, step.round);
    crashWindow('after', 'enqueue');
    return step.outcome;
  }
}

export function startAdmission(services: Services, hub: Hub): void {
  for (const provider of providerNames) {
    const account = accountOf({ request: { profile: services.machine, provider } });
    const admission = new Admission(services, hub, account);
    services.news.listen(
      (item) => (item.kind === 'resync' || ('account' in item && item.account === account)) && admission.changed.ring(),
    );
    void admission.run();
  }
}
