import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Round } from '../../../machines/round/record.ts';
import { nonceOf } from '../../../machines/round/sentinel.ts';
import { messageOf } from '../../base/errors.ts';
import type { Hub } from '../../browser/hub/hub.ts';
import { activeUrls, liveTab } from '../../browser/hub/live-tabs.ts';
import { preloadPage, restPage, restStateOf, type WarmTab } from '../../browser/hub/warm-page.ts';
import type { RestState } from '../../browser/injected/chat/types.ts';
import { closeTarget } from '../../browser/links/link.ts';
import type { ChangeView } from '../../contract/rounds/views.ts';
import type { Services } from '../services.ts';
import { providerNamed } from '../../providers/index.ts';
import type { Provider } from '../../providers/provider.ts';
import { readAccount, type AccountState } from '../../store/accounts.ts';
import { findRound } from '../../store/records.ts';

/** The pause between a send and the load of the next new chat, so that a short answer does not compete with it. */
const PRELOAD_DELAY_MS = 250;
/** A page closes itself this long after the daemon should have closed it. */
const SELF_CLOSING_MS = 2000;

interface Waiting extends WarmTab {
  provider: Provider;
  /** Null for a new chat. */
  conversationId: string | null;
  /** Resolves once a new chat has begun to load: with false if it could not. */
  isReady: Promise<boolean>;
}

/** Whether a captured round has left its page as a load of the conversation would find it. */
function leavesPlainPage({ request: { modes = {} } }: Round): boolean {
  return !modes.tools?.length && !modes.work && !modes.temporary && !modes.archive;
}

/** Whether a page that was loaded earlier can find out that its login has ended. One that serves guests would not notice. */
function revealsSignOut({ inPage, page }: Provider): boolean {
  return !!inPage.signedInAs || !page.signs.some(({ code }) => code === 'signed_out');
}

/** Whether a new chat takes its model from the picker, while the user has the site in front and may have chosen another. */
async function mayHaveMissedChoice({ link, provider }: Waiting, { request: { choice } }: Round): Promise<boolean> {
  if (choice.model && choice.effort) return false;
  return (await activeUrls(link)).some((url) => provider.origins.includes(URL.parse(url)?.origin ?? ''));
}

function maySendSoon({ paused, coolUntil, holders, sameLoginAccounts, budgets }: AccountState): boolean {
  const isHeld = holders.length > 0 || sameLoginAccounts.some((other) => other.holders.length > 0);
  return !paused && !coolUntil && !isHeld && budgets.every(({ used, limit }) => used < limit);
}

/**
 * An account's warm tabs, which spare its next round the page's load: those of its latest conversations, and one new
 * chat. They are only a cache, in this process's memory. A round checks the page again before it uses one.
 */
export class WarmTabs {
  /** Oldest first. */
  private readonly tabs = new Set<Waiting>();
  /** A new chat was loaded that no round has used. No other is loaded until one does, or the account has been idle. */
  private hasUnusedLoad = false;
  private idleTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly services: Services,
    private readonly hub: Hub,
    private readonly profile: string,
    private readonly account: string,
  ) {}

  /** Follows the account's rounds. Call it before admission hears of the change. */
  onChange({ id, event, step, detail }: ChangeView): void {
    if (this.lifeMs === 0) return;
    clearTimeout(this.idleTimer);
    this.idleTimer = setTimeout(() => void this.quietly(this.endBurstIfIdle()), this.lifeMs);
    if (event === 'page.ready' && detail === 'preloaded') this.hasUnusedLoad = false;
    if (event === 'delivery.proven') void this.quietly(this.preloadAfter(id));
    if (event === 'answer.captured') this.hub.holdClosing(this.quietly(this.keepTabOf(id)));
    // A page from before a sign-in or a limit knows nothing of it.
    if (step === 'needsHuman' || step === 'coolingDown') this.clear();
  }

  /** Gives up every tab. */
  clear(): void {
    for (const tab of this.tabs) void this.quietly(this.dismiss(tab));
  }

  /**
   * Takes out the tab that shows where a newly admitted round starts, or else the one that would be closed to make
   * room for this round's. A tab that somebody has used is never given.
   */
  async takeFor(round: Round): Promise<WarmTab | undefined> {
    const { request, conversation, sent } = round;
    const startsElsewhere = !conversation && ![null, providerNamed(request.provider).newChatUrl].includes(request.url);
    if (!this.mayWarm(round) || sent !== 'no' || startsElsewhere) return undefined;
    const find = () => [...this.tabs].findLast(({ conversationId }) => conversationId === (conversation?.id ?? null));
    const match = find() ?? (await this.hub.closingHolds.then(find));
    // Another conversation may have a caller's own sentinel, and its answer would pass for this round's.
    const oldest = request.sentinelFrom === 'us' && this.keptBeyond(this.services.settings.accountConcurrency - 1)[0];
    const tab = match ?? oldest;
    if (!tab || !this.tabs.delete(tab)) return undefined;
    const [state, isOutdated] = await Promise.all([
      this.stateOf(tab).catch((): RestState => 'stale'),
      tab.conversationId === null && mayHaveMissedChoice(tab, round).catch(() => true),
    ]);
    if (state === 'unused' && !isOutdated) return match ?? { link: tab.link, targetId: tab.targetId };
    void this.quietly(this.giveUp(tab, state));
    return undefined;
  }

  /** How long a tab waits. It does not keep a managed browser from quitting for longer than that may be idle. */
  private get lifeMs(): number {
    const { warmTabSeconds, browserIdleMinutes } = this.services.settings;
    const { kind } = this.hub.browserOf(this.profile).profile;
    // Cursor's browser can close no tab.
    if (kind === 'cursor') return 0;
    return 1000 * Math.min(warmTabSeconds, (kind === 'managed' && browserIdleMinutes * 60) || Infinity);
  }

  private async endBurstIfIdle(): Promise<void> {
    if ((await readAccount(this.services.store, this.account)).running === 0) this.hasUnusedLoad = false;
  }

  /** Whether a round may use a warm tab, or lead to one. A named tab is the caller's, and `doctor` tests a real load. */
  private mayWarm({ request }: Round): boolean {
    return !request.tab && !request.modes?.errand && !this.hub.inspections.has(nonceOf(request.sentinel));
  }

  private async warmingRound(id: string): Promise<Round | undefined> {
    const round = (await findRound(this.services.store, id))?.round;
    return round && this.mayWarm(round) ? round : undefined;
  }

  /** Keeps a conversation's tab, on a site that can say whether the conversation has gone on elsewhere since. */
  private async keepTabOf(id: string): Promise<void> {
    const round = await this.warmingRound(id);
    if (!round?.conversation || !leavesPlainPage(round)) return;
    const provider = providerNamed(round.request.provider);
    if (!provider.products.isLastTurn) return;
    const conversationId = round.conversation.id;
    const page = { loadedAt: round.leasedAt!, lastNonce: nonceOf(round.request.sentinel) };
    await this.hub.release(round.tabId!, async (tab, url) => {
      if (provider.conversationAt(url)?.id !== conversationId) return false;
      await restPage(tab, this.lifeMs + SELF_CLOSING_MS);
      this.add({ ...tab, page, provider, conversationId, isReady: Promise.resolve(true) });
      return true;
    });
    for (const tab of this.keptBeyond(this.services.settings.accountConcurrency)) void this.quietly(this.dismiss(tab));
  }

  /** The conversations' tabs but for the latest `count`. */
  private keptBeyond(count: number): Waiting[] {
    const kept = [...this.tabs].filter(({ conversationId }) => conversationId !== null);
    return kept.slice(0, Math.max(0, kept.length - count));
  }

  /** Loads a new chat once the site has taken a prompt, which shows that the account works. */
  private async preloadAfter(id: string): Promise<void> {
    const { store, paths, settings } = this.services;
    await sleep(PRELOAD_DELAY_MS);
    if (this.hasUnusedLoad) return;
    const [round, state] = await Promise.all([this.warmingRound(id), readAccount(store, this.account)]);
    const link = this.hub.browserOf(this.profile).connected;
    if (!round || !link || this.hasUnusedLoad || !maySendSoon(state) || existsSync(paths.draining)) return;
    // The next in a queue of such short rounds has begun to load its own page already.
    if (round.endedAt !== null && state.queued > 0) return;
    const provider = providerNamed(round.request.provider);
    if (!revealsSignOut(provider)) return;
    this.hasUnusedLoad = true;
    const { newChatUrl: url, page, wire } = provider;
    const chat = { url, page, filter: { ignoredPaths: wire.ignoredPaths, sendPath: wire.sendPath } };
    const targetId = await this.hub.tabs.openUnbound(link);
    const tab: WarmTab = { link, targetId, page: { loadedAt: state.now, lastNonce: null } };
    const isReady = this.quietly(preloadPage(tab, chat, settings.pageSeconds * 1000, this.lifeMs + SELF_CLOSING_MS));
    this.add(Object.assign(tab, { provider, conversationId: null, isReady }));
  }

  private add(tab: Waiting): void {
    this.tabs.add(tab);
    this.hub.warmTargets.add(tab.targetId);
    void this.quietly(this.watch(tab));
  }

  /** Gives a tab up when its time is over, or as soon as a person has gone to it. */
  private async watch(tab: Waiting): Promise<void> {
    const until = Date.now() + this.lifeMs;
    const isUndisturbed = (): Promise<boolean> => this.isAsLeft(tab).catch(() => false);
    if (await tab.isReady)
      do await sleep(Math.min(this.services.settings.reapSeconds * 1000, Math.max(0, until - Date.now())));
      while (this.tabs.has(tab) && Date.now() < until && (await isUndisturbed()));
    await this.dismiss(tab);
  }

  /** Whether the tab is open, behind another and where it was left. Finding out does not attach. */
  private async isAsLeft({ link, targetId, provider, conversationId }: Waiting): Promise<boolean> {
    const shown = await liveTab(link, targetId);
    const url = shown?.active === true ? null : URL.parse(shown?.url ?? '');
    return !!url && provider.owns(url) && (provider.conversationAt(url)?.id ?? null) === conversationId;
  }

  private async stateOf(tab: Waiting): Promise<RestState> {
    if (!(await tab.isReady)) return 'stale';
    return (await this.isAsLeft(tab)) ? restStateOf(tab) : 'taken';
  }

  private async dismiss(tab: Waiting): Promise<void> {
    if (this.tabs.delete(tab)) await this.giveUp(tab, await this.stateOf(tab).catch((): RestState => 'stale'));
  }

  /** Closes a tab, or leaves it to the person who has taken it. If they only passed by, its page closes it later. */
  private async giveUp({ link, targetId, recording }: Waiting, state: RestState): Promise<void> {
    recording?.recorder.stop();
    this.hub.warmTargets.delete(targetId);
    if (state === 'taken') link.cdp.tell('Surf.ungroup', { targetId });
    else await closeTarget(link, targetId);
  }

  /** Whether the work succeeded. A failure only costs a later round a load. */
  private quietly(work: Promise<unknown>): Promise<boolean> {
    return work.then(
      () => true,
      (error: unknown) => (this.services.log.info(`A warm tab is lost: ${messageOf(error)}`), false),
    );
  }
}
