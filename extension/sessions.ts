import pLimit from 'p-limit';
import { BAR_CANCELLED, TAKEN_BACK } from '../src/contract/extension-protocol.ts';
import { attachPastForeignFrames, isForeignFrameError } from './foreign-frames.ts';
import { groupBorrowed, leaveGroup, leaveIfBorrowed } from './group.ts';
import { log } from './log.ts';
import { storedTabs, setListed } from './storage.ts';
import { cdpError, findTarget } from './targets.ts';

type Emit = (event: { method: string; params?: object; sessionId?: string }) => void;

/** `chrome.debugger` as CDP sessions: one for each attached tab, and one for each of its frames and workers. */
export class Sessions {
  private readonly debuggees = new Map<string, chrome.debugger.DebuggerSession>();
  private readonly ofTab = new Map<number, string>();
  /** The tabs from which Chrome has detached us since we last attached. */
  private readonly evicted = new Set<number>();
  /** Runs attaches and detaches in order, so that an attach cannot overtake the detach before it. */
  private readonly oneAtATime = pLimit(1);

  constructor(private readonly emit: Emit) {
    chrome.debugger.onEvent.addListener((source, method, params) => this.forward(source, method, params));
    chrome.debugger.onDetach.addListener(({ tabId }, reason) => {
      if (reason === 'canceled_by_user') void this.takeBack(tabId!, true);
      else this.noteEviction(tabId!);
    });
    chrome.tabs.onRemoved.addListener((tabId) => {
      this.evicted.delete(tabId);
      void setListed('opened', tabId, false);
    });
  }

  get attachedTabs(): number[] {
    return [...this.ofTab.keys()];
  }

  attach(targetId: string): Promise<{ sessionId: string; wasEvicted: boolean }> {
    return this.oneAtATime(async () => {
      const { tabId, discarded } = await findTarget(targetId);
      if ((await storedTabs('cancelled')).includes(tabId))
        throw cdpError(BAR_CANCELLED, `Chrome's debugging bar was closed, which stopped surf in tab ${tabId}.`);
      if ((await storedTabs('taken')).includes(tabId)) throw cdpError(TAKEN_BACK, `Tab ${tabId} has been taken back.`);
      // A tab that Memory Saver has discarded has no page to answer.
      if (discarded) await chrome.tabs.reload(tabId);
      await attachPastForeignFrames(tabId, this.evicted.has(tabId));
      const sessionId = crypto.randomUUID();
      this.ofTab.set(tabId, sessionId);
      this.debuggees.set(sessionId, { tabId });
      void groupBorrowed(tabId);
      return { sessionId, wasEvicted: this.evicted.delete(tabId) };
    });
  }

  send(sessionId: string, method: string, params?: Record<string, unknown>): Promise<object | undefined> {
    const debuggee = this.debuggees.get(sessionId);
    if (!debuggee) throw cdpError(-32_001, 'Session with given id not found.');
    return chrome.debugger.sendCommand(debuggee, method, params).catch((error: unknown) => {
      if (isForeignFrameError(error) && this.debuggees.has(sessionId)) this.noteEviction(debuggee.tabId!);
      throw error;
    });
  }

  detach(sessionId: string): Promise<void> {
    return this.oneAtATime(async () => {
      const tabId = this.debuggees.get(sessionId)?.tabId;
      if (tabId !== undefined) await this.release(tabId);
    });
  }

  /**
   * Detaches from every tab. It asks the browser, since attachments outlive a worker. Other debuggers stay attached.
   */
  detachAll(): Promise<unknown> {
    return this.oneAtATime(async () => {
      const attached = (await chrome.debugger.getTargets()).flatMap(({ attached, tabId }) => (attached && tabId) || []);
      return Promise.all([...attached, ...(await storedTabs('borrowed'))].map((tabId) => this.release(tabId)));
    });
  }

  takeBack(tabId: number, byBar = false): Promise<void> {
    return this.oneAtATime(async () => {
      await setListed('cancelled', tabId, byBar);
      await setListed('taken', tabId, true);
      await this.release(tabId);
      await leaveGroup(tabId);
      log('info', `Tab ${tabId} was taken back.`);
    });
  }

  async giveBack(tabId: number): Promise<void> {
    await setListed('taken', tabId, false);
    await setListed('cancelled', tabId, false);
  }

  private async release(tabId: number): Promise<void> {
    this.forget(tabId);
    await chrome.debugger.detach({ tabId }).catch(() => {});
  }

  private noteEviction(tabId: number): void {
    this.evicted.add(tabId);
    this.forget(tabId);
  }

  private forget(tabId: number): void {
    const sessionId = this.ofTab.get(tabId);
    this.ofTab.delete(tabId);
    for (const [id, debuggee] of this.debuggees) if (debuggee.tabId === tabId) this.debuggees.delete(id);
    if (sessionId) this.emit({ method: 'Target.detachedFromTarget', params: { sessionId } });
    void leaveIfBorrowed(tabId);
  }

  private forward({ tabId, sessionId }: chrome.debugger.DebuggerSession, method: string, params?: object): void {
    const root = this.ofTab.get(tabId!);
    if (!root) return;
    const child = (params as { sessionId: string } | undefined)?.sessionId;
    if (method === 'Target.attachedToTarget') this.debuggees.set(child!, { tabId, sessionId: child });
    if (method === 'Target.detachedFromTarget') this.debuggees.delete(child!);
    this.emit({ method, params, sessionId: sessionId ?? root });
  }
}
