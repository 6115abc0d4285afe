import type { EventEmitter } from 'node:events';
import type { Dialog, ElementHandle, Frame, Page } from 'playwright-core';
import { messageOf, SurfError } from '../../base/errors.ts';
import type { Args, CdpEvent, Method, Result } from '../cdp-types.ts';
import { poll } from '../../base/poll.ts';
import type { DialogView } from '../../contract/page/action.ts';
import { redactTokens } from '../../base/secrets/redact.ts';
import { connectToHub, type HubConnection } from '../hub/client.ts';
import { isDownloadEvent } from '../hub/download-events.ts';
import { onceActive } from '../hub/wake.ts';
import type { ToolsApi, ToolReply } from '../injected/tools/main.ts';
import { TOOLS, toolsCall, toolsSource } from '../tools-script.ts';
import { connectPlaywright } from './connect.ts';
import { callWithMatches } from './playwright-selectors.ts';

/** Ref numbers are set aside in blocks, so that few reads wait for a write. */
const REF_BLOCK = 1000;
/** Each frame numbers its refs from its own multiple of this, since frames are read concurrently. */
const FRAME_REFS = 1_000_000;
const FRAMES_MS = 3000;
const MAX_DIALOG_CHARS = 2000;

/** Whether an event is kept from Playwright, which would fail to parse and then quote the payload of our bindings. */
const isOurs = (event: CdpEvent): boolean =>
  isDownloadEvent(event) || (event.method === 'Runtime.bindingCalled' && event.params.name.startsWith('surf'));

/** What a tab must not forget when its connection ends. */
export interface TabMemory {
  /** No ref of the main frame has had this number, or a higher. */
  refsBelow: number;
  /** How many other frames have been given numbers. */
  numberedFrames: number;
  isInFrame: boolean;
  /** Whether it has blocks or mocks, and whether it has an emulation. Both end with the connection. */
  hasRules: boolean;
  isEmulated: boolean;
}

export interface CommandTabOptions {
  hubSocket: string;
  profile: string;
  targetId: string;
  pageMs: number;
  memory: TabMemory;
  remember: (memory: TabMemory) => Promise<void>;
}

/** A tab that browser commands use, on a connection that outlasts each of them. */
export class CommandTab {
  /** Aborts when the connection has ended. */
  readonly ended: AbortSignal;
  private openDialog: Dialog | undefined;
  private chosen: Frame | undefined;
  private readonly numberings = new WeakMap<Frame, Promise<{ next: number }>>();

  private constructor(
    private readonly hub: HubConnection,
    readonly page: Page,
    readonly sessionId: string,
    /** The sessions of the frames that have a process of their own. */
    readonly frameSessions: ReadonlySet<string>,
    private readonly options: CommandTabOptions,
  ) {
    this.ended = hub.cdp.ended;
    this.numberings.set(page.mainFrame(), Promise.resolve({ next: options.memory.refsBelow }));
    // Each command under way listens for a dialog.
    (page as unknown as EventEmitter).setMaxListeners(0);
    // With nobody listening, Playwright would dismiss it.
    page.on('dialog', (dialog) => (this.openDialog = dialog));
    this.listen(({ method, params, sessionId: from }) => {
      if (method === 'Page.javascriptDialogClosed') this.openDialog = undefined;
      if (method === 'Page.frameNavigated' && from === sessionId && !params.frame.parentId)
        void this.chooseFrame(undefined);
    });
  }

  static async open(options: CommandTabOptions): Promise<CommandTab> {
    const { hubSocket, profile, targetId, pageMs } = options;
    const hub = await connectToHub(hubSocket, pageMs);
    try {
      const { sessionId } = await hub.ask('Surf.visit', { profile, targetId });
      const frames = new Set<string>();
      hub.cdp.listen(({ method, params }) => {
        if (method === 'Target.attachedToTarget' && params.targetInfo.type === 'iframe') frames.add(params.sessionId);
        if (method === 'Target.detachedFromTarget') frames.delete(params.sessionId);
      });
      const tab = new CommandTab(hub, await connectPlaywright(hub.cdp, pageMs, isOurs), sessionId, frames, options);
      // Playwright is still asking about other sites' frames.
      await poll(() => !hub.cdp.busy, { timeoutMs: FRAMES_MS, intervalMs: 5 });
      return tab;
    } catch (error) {
      hub[Symbol.dispose]();
      throw error;
    }
  }

  get targetId(): string {
    return this.options.targetId;
  }

  get dialog(): DialogView | null {
    const dialog = this.openDialog;
    if (!dialog) return null;
    const [message, initial] = [dialog.message(), dialog.defaultValue()].map((text) => text.slice(0, MAX_DIALOG_CHARS));
    return { type: dialog.type(), message: redactTokens(message!), default_value: initial! };
  }

  async answerDialog(accepts: boolean, text?: string): Promise<void> {
    const dialog = this.openDialog;
    this.openDialog = undefined;
    await (accepts ? dialog?.accept(text ?? dialog.defaultValue()) : dialog?.dismiss());
  }

  /** Waits for `work`, but gives up when a dialog opens, since that blocks the page and every call to it. */
  async unlessDialog<Value>(work: Promise<Value>): Promise<Value | undefined> {
    let stop!: () => void;
    const opened = new Promise<undefined>((resolve) => (stop = () => resolve(undefined)));
    this.page.on('dialog', stop);
    if (this.openDialog) stop();
    return Promise.race([work, opened]).finally(() => this.page.off('dialog', stop));
  }

  /** The frame that commands go to. Undefined if it has gone, since the main frame must not silently take its place. */
  get frame(): Frame | undefined {
    if (!this.options.memory.isInFrame) return this.page.mainFrame();
    return this.chosen?.isDetached() ? undefined : this.chosen;
  }

  async chooseFrame(frame: Frame | undefined): Promise<void> {
    this.chosen = frame;
    if (this.options.memory.isInFrame !== !!frame) await this.remember({ isInFrame: !!frame });
  }

  send<Name extends Method>(
    method: Name,
    ...[params, sessionId = this.sessionId]: Args<Name, [sessionId?: string]>
  ): Promise<Result<Name>> {
    return onceActive(this.options.pageMs, () => this.hub.cdp.call(method, ...([params, sessionId] as never)));
  }

  async cancelDownload(guid: string): Promise<void> {
    await this.hub.cdp.call('Browser.cancelDownload', { guid });
  }

  /** Listens to the events of the tab, its frames and its workers. Returns a function that stops listening. */
  listen(listener: (event: CdpEvent) => void): () => void {
    return this.hub.cdp.listen(listener);
  }

  /** Calls a function of the tools script in a frame, and injects the script first if the document lacks it. */
  async script<Name extends keyof ToolsApi>(
    frame: Frame,
    name: Name,
    ...args: Parameters<ToolsApi[Name]>
  ): Promise<Awaited<ReturnType<ToolsApi[Name]>>> {
    const numbering = await this.numberingOf(frame);
    const call = toolsCall(name, args, numbering.next);
    const text = (await this.evaluate(frame, call)) ?? (await this.evaluate(frame, `${toolsSource};${call}`))!;
    let reply = JSON.parse(text) as ToolReply;
    if (reply.unmatched !== undefined) {
      const matched = await callWithMatches(frame, reply.unmatched, { name, args, nextRef: numbering.next });
      if (matched === undefined) return this.script(frame, name, ...args);
      reply = JSON.parse(matched) as ToolReply;
    }
    const { value, failure, nextRef } = reply;
    numbering.next = Math.max(numbering.next, nextRef);
    if (frame === this.page.mainFrame() && nextRef > this.options.memory.refsBelow)
      await this.remember({ refsBelow: nextRef + REF_BLOCK });
    if (failure) throw new SurfError(failure.code, failure.message);
    return value as never;
  }

  hasToolsScript(frame: Frame): Promise<boolean> {
    return frame.evaluate(`!!${TOOLS}`);
  }

  /** Playwright's handle for a ref that the script has just given. */
  handleOf(frame: Frame, ref: string): Promise<ElementHandle<HTMLElement>> {
    return frame.evaluateHandle<HTMLElement>(`${TOOLS}.elementOf('${ref}')`);
  }

  /** Leaves the tab as if it had never been attached to. The next command connects again. */
  release(): void {
    this.hub[Symbol.dispose]();
    this.hub.cdp.end('The tab has been released.');
  }

  /** A frame that navigates out of its own process loses its session, which Playwright reports as a closed page. */
  private evaluate(frame: Frame, expression: string): Promise<string | undefined> {
    return frame.evaluate<string | undefined>(expression).catch((error: unknown) => {
      const isOnlyFrame = frame !== this.page.mainFrame() && !this.ended.aborted && !this.page.isClosed();
      if (!isOnlyFrame || !messageOf(error).includes('has been closed')) throw error;
      throw new Error('The execution context was destroyed.', { cause: error });
    });
  }

  private numberingOf(frame: Frame): Promise<{ next: number }> {
    if (!this.numberings.has(frame)) {
      const numberedFrames = this.options.memory.numberedFrames + 1;
      const numbering = this.remember({ numberedFrames }).then(() => ({ next: numberedFrames * FRAME_REFS + 1 }));
      this.numberings.set(frame, numbering);
    }
    return this.numberings.get(frame)!;
  }

  get memory(): Readonly<TabMemory> {
    return this.options.memory;
  }

  remember(change: Partial<TabMemory>): Promise<void> {
    return this.options.remember(Object.assign(this.options.memory, change));
  }
}

/** State that is made at its first use in a tab, and lasts as long as the connection to that tab. */
export function perTab<State>(make: (tab: CommandTab) => State): (tab: CommandTab) => State {
  const states = new WeakMap<CommandTab, State>();
  return (tab) => states.get(tab) ?? states.set(tab, make(tab)).get(tab)!;
}
