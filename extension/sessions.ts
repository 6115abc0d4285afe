import pLimit from 'p-limit';
import { TAKEN_BACK } from '../src/contract/extension-protocol.ts';
import { groupBorrowed, leaveGroup, leaveIfBorrowed } from './group.ts';
import { log } from './log.ts';
import { storedTabs, setListed } from './storage.ts';
import { cdpError, findTarget } from './targets.ts';

type Emit = (event: { method: string; params?: object; sessionId?: string }) => void;

/** `chrome.debugger` as CDP sessions: one for each attached tab, and one for each of its frames and workers. */
export class Sessions {
  private readonly debuggees = new Map<string, chrome.debugger.DebuggerSession>();
  private readonly ofTab = new Map<number, string>();
  /** Runs attaches and detaches in order, so that an attach cannot overtake the detach before it. */
  private readonly oneAtATime = pLimit(1);

  constructor(private readonly emit: Emit) {
    chrome.debugger.onEvent.addListener((source, method, params) => this.forward(source, method, params));
    chrome.debugger.onDetach.addListener(({ tabId }, reason) => {
      if (reason === 'canceled_by_user') void this.takeBack(tabId!);
      else this.forget(tabId!);
    });
  }

  get attachedTabs(): number[] {
    return [...this.ofTab.keys()];
  }

  attach(targetId: string): Promise<{ sessionId: string }> {
    return this.oneAtATime(async () => {
      const { tabId, discarded } = await findTarget(targetId);
      if ((await storedTabs('taken')).includes(tabId)) throw cdpError(TAKEN_BACK, `Tab ${tabId} has been taken back.`);
      // A tab that Memory Saver has discarded has no page to answer.
      if (discarded) await chrome.tabs.reload(tabId);
      await chrome.debugger.attach({ tabId }, '1.3');
      const sessionId = crypto.randomUUID();
      this.ofTab.set(tabId, sessionId);
      this.debuggees.set(sessionId, { tabId });
      void groupBorrowed(tabId);
      return { sessionId };
    });
  }

  send(sessionId: string, method: string, params?: Record<string, unknown>): Promise<object | undefined> {
    const debuggee = this.debuggees.get(sessionId);
    if (!debuggee) throw cdpError(-32_001, 'Session with given id not found.');
    return chrome.debugger.sendCommand(debuggee, method, params);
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

  takeBack(tabId: number): Promise<void> {
    return this.oneAtATime(async () => {
      await setListed('taken', tabId, true);
      await this.release(tabId);
      await leaveGroup(tabId);
      log('info', `Tab ${tabId} was taken back.`);
    });
  }

  private async release(tabId: number): Promise<void> {
    this.forget(tabId);
    await chrome.debugger.detach({ tabId }).catch(() => {});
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
