import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { Frame } from 'playwright-core';
import type { Fields } from '../../../machines/workflow/plan.ts';
import type { TargetDescription } from '../../../src/browser/injected/tools/targets/describe.ts';
import type { Gesture, WatchReport } from '../../../src/browser/injected/watch/main.ts';
import type { CommandTab } from '../../../src/browser/sessions/command-tab.ts';
import { distPath } from '../../../src/home/paths.ts';
import type { FilledField } from '../../../src/playbooks/arguments.ts';
import { leftOut, ownersOf, type Action, type CaptureLog } from './steps.ts';

const WORLD = 'surf-watch';
const VALUE_FIELDS = { type: 'text', fill: 'value', select: 'values', upload: 'files' };

/** Turns what a person does in a tab into a capture's actions: in every frame, and across page loads. */
export class PersonWatcher {
  /** Each capture has its own, since a page may still have the listeners of one that was cut off. */
  private readonly binding = `surfWatch${randomBytes(4).toString('hex')}`;
  private readonly scripts = new Map<string, string>();
  private readonly owners = new Map<number, Promise<TargetDescription[]>>();
  /** The argument of each field that has been changed since the last other step. A correction keeps its argument. */
  private readonly fields = new Map<string, string>();
  /** The main frame's navigation that is under way. */
  private navigation: { url?: string; isByPage?: boolean } = {};

  constructor(
    private readonly capture: CaptureLog,
    private readonly tab: CommandTab,
  ) {}

  async start(): Promise<void> {
    const stopListening = this.tab.listen(({ method, params }) => {
      if (method === 'Target.attachedToTarget' && params.targetInfo.type === 'iframe')
        this.inject(params.sessionId).catch(() => {});
      else if (method === 'Runtime.bindingCalled' && params.name === this.binding)
        this.receive(JSON.parse(params.payload) as WatchReport);
      else if (method === 'Page.javascriptDialogClosed') this.answered(params.result, params.userInput);
      else if (method === 'Page.frameRequestedNavigation' && params.disposition === 'currentTab')
        this.navigating(params.frameId, { isByPage: true });
      else if (method === 'Page.frameStartedNavigating') this.navigating(params.frameId, { url: params.url });
      else if (method === 'Page.frameNavigated') this.navigated(params.frame.id, params.frame.url);
      else if (method === 'Page.navigatedWithinDocument') this.navigated(params.frameId);
    });
    this.capture.ended.addEventListener('abort', stopListening);
    await Promise.all([
      this.inject(this.tab.sessionId),
      Promise.allSettled([...this.tab.frameSessions].map((sessionId) => this.inject(sessionId))),
    ]);
  }

  /** Takes the listeners out of the tab's documents. */
  async stop(): Promise<void> {
    const remove = async ([sessionId, identifier]: [string, string]): Promise<void> => {
      for (const script of [identifier, await this.addScript(`globalThis.${this.binding}Stop?.()`, sessionId)])
        await this.tab.send('Page.removeScriptToEvaluateOnNewDocument', { identifier: script }, sessionId);
    };
    await Promise.allSettled([...this.scripts].map(remove));
  }

  private async addScript(source: string, sessionId: string): Promise<string> {
    const script = { source, worldName: WORLD, runImmediately: true };
    return (await this.tab.send('Page.addScriptToEvaluateOnNewDocument', script, sessionId)).identifier;
  }

  private async inject(sessionId: string): Promise<void> {
    const source = `{const SURF_BINDING = '${this.binding}';${readFileSync(distPath('watch-script.js'), 'utf8')}}`;
    const [, identifier] = await Promise.all([
      this.tab.send('Runtime.addBinding', { name: this.binding, executionContextName: WORLD }, sessionId),
      this.addScript(source, sessionId),
    ]);
    this.scripts.set(sessionId, identifier);
  }

  private navigating(frameId: string, known: PersonWatcher['navigation']): void {
    if (frameId === this.tab.targetId) Object.assign(this.navigation, known);
  }

  /** A navigation that the page did not ask for is from the address bar, a bookmark, or Back, Forward or Reload. */
  private navigated(frameId: string, committedUrl?: string): void {
    if (frameId !== this.tab.targetId) return;
    const { url = committedUrl, isByPage } = this.navigation;
    this.navigation = {};
    if (!isByPage && url && /^https?:/.test(url)) this.add({ tool: 'go', effect: 'moves', args: { url } });
  }

  private answered(isAccepted: boolean, text: string): void {
    const field = { names: ['answer'], isSecret: true };
    const supplied = isAccepted && text ? { as: 'text', value: text, field } : undefined;
    this.add({ tool: isAccepted ? 'dialog.accept' : 'dialog.dismiss', effect: 'acts', args: {}, supplied });
  }

  private add(action: Omit<Action, 'targets' | 'frames'> & Partial<Action>, frame: WatchReport['frame'] = null): void {
    if (this.capture.isCommandRunning) return;
    if (this.capture.leavesOut(action.tool === 'go' ? (action.args.url as string) : this.tab.page.url())) return;
    const isFocusing = action.tool === 'click' && action.effect === 'moves';
    if (!action.supplied?.argument && !isFocusing) this.fields.clear();
    this.capture.addActions(this.ownersOf(frame).then((frames) => [{ targets: {}, ...action, frames }]));
  }

  private receive({ gesture, frame }: WatchReport): void {
    if (this.capture.isCommandRunning || this.capture.leavesOut(this.tab.page.url(), frame?.url ?? '')) return;
    if (gesture.tool === 'approach') return void this.ownersOf(frame).catch(() => {});
    if (gesture.tool === 'skipped') return this.capture.add(leftOut(gesture.what));
    if ('field' in gesture) return this.changed(gesture, frame);
    const { tool, target, args = {} } = gesture;
    const effect = tool === 'click' && target.isField ? 'moves' : 'acts';
    this.add({ tool, effect, args, targets: target ? { target } : {} }, frame);
  }

  private changed(gesture: Extract<Gesture, { field: string }>, frame: WatchReport['frame']): void {
    const { tool, target, values } = gesture;
    const args: Fields = tool === 'type' ? { clear: true } : {};
    const action = { tool, effect: 'acts', targets: { target }, args } as const;
    if (tool === 'select' && values.length !== 1) return this.add({ ...action, args: { values } }, frame);
    const kind = tool === 'select' ? 'choice' : tool === 'upload' ? 'files' : undefined;
    const field: FilledField = { names: target.names, isSecret: target.isSecret, kind };
    const [value = '', earlier] = [values[0], this.fields.get(gesture.field)];
    // The value is taken at once, since the page may send it before the step is written.
    const argument = this.capture.args.fill(field, value, earlier);
    this.fields.set(gesture.field, argument);
    if (!earlier) this.add({ ...action, supplied: { as: VALUE_FIELDS[tool], value, field, argument } }, frame);
  }

  private ownersOf(frame: WatchReport['frame']): Promise<TargetDescription[]> {
    if (!frame) return Promise.resolve([]);
    const find = async (): Promise<TargetDescription[]> => ownersOf(this.tab, await this.frameOf(frame));
    if (!this.owners.has(frame.timeOrigin)) this.owners.set(frame.timeOrigin, find());
    return this.owners.get(frame.timeOrigin)!;
  }

  /** Playwright's frame for a report. Its address is tried first, which needs no call to a document that may be leaving. */
  private frameOf({ url, timeOrigin }: NonNullable<WatchReport['frame']>): Promise<Frame> {
    const frames = this.tab.page.frames().filter((frame) => frame.parentFrame());
    const [only, other] = frames.filter((frame) => frame.url() === url);
    if (only && !other) return Promise.resolve(only);
    const ifSame = async (frame: Frame): Promise<Frame> =>
      (await frame.evaluate('performance.timeOrigin')) === timeOrigin ? frame : Promise.reject(new Error());
    return Promise.any(frames.map(ifSame));
  }
}
