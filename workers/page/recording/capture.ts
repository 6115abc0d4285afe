import { isDeepStrictEqual } from 'node:util';
import { withTimeout } from '../../../src/base/time.ts';
import type { CommandTab } from '../../../src/browser/sessions/command-tab.ts';
import { secretsOf } from '../../../src/browser/sessions/inspect/redactor.ts';
import { isRefused } from '../../../src/browser/sessions/provenance.ts';
import { MAX_RECORDED_EVENTS } from '../../../src/contract/page/inspect-limits.ts';
import type { Policy } from '../../../src/contract/policy.ts';
import type { RecordInfo } from '../../../src/contract/workflows/recording-views.ts';
import { RecordedArguments } from '../../../src/playbooks/arguments.ts';
import type { RecordedEvent, Recording } from '../../../src/playbooks/recording.ts';
import type { PageCall } from '../page-call.ts';
import { PersonWatcher } from './person.ts';
import { eventsOf, leftOut, type Action } from './steps.ts';
import { TrafficWatcher } from './traffic.ts';

/** How long a page may take to answer what a recording asks of it. */
const ANSWER_MS = 5000;
const MAX_REMEMBERED = 20;

/** The running captures, by their recording's id. */
const captures = new Map<string, Capture>();
/** What was typed in the latest recordings, which is still kept out of their files after a pause. */
const remembered = new Map<string, RecordedArguments>();

export const knowsSecretsOf =
  (tab: CommandTab) =>
  (text: string): boolean =>
    secretsOf(tab).text(text) !== text;

/** One stretch of a recording: from its start or a resume, until a pause, its stop, or the end of the connection. */
export class Capture {
  readonly info: RecordInfo;
  readonly args: RecordedArguments;
  readonly ended: AbortSignal;
  readonly ready: Promise<unknown>;
  policies: Policy[];
  private readonly ending = new AbortController();
  private readonly person: PersonWatcher | undefined;
  private readonly traffic: TrafficWatcher;
  private readonly added = new Set<string>();
  private queue = Promise.resolve();
  private runningCommands = 0;
  private count: number;

  private constructor(
    readonly recording: Recording,
    private readonly tab: CommandTab,
    policies: Policy[],
  ) {
    const { id, events, info } = recording;
    this.policies = recording.policies;
    this.obey(policies);
    this.info = info;
    this.count = events.length;
    this.ended = this.ending.signal;
    tab.ended.addEventListener('abort', () => this.close(), { signal: this.ended });
    this.args = remembered.get(id) ?? new RecordedArguments(info.include_input_values, events);
    this.args.isKnownSecret = knowsSecretsOf(tab);
    if (remembered.set(id, this.args).size > MAX_REMEMBERED) remembered.delete(remembered.keys().next().value!);

    recording.noteIfCutOff('the engine restarted, or lost the tab');
    recording.add({ type: 'attached' });
    this.traffic = new TrafficWatcher(this, tab);
    this.person = info.watch ? new PersonWatcher(this, tab) : undefined;
    this.addActions(this.firstActions(events, tab.page.url()));
    this.ready = Promise.all([this.queue, this.person && tab.unlessDialog(this.person.start())]);
  }

  /** A recording's capture, which starts now unless it is running. Undefined if the recording is paused or over. */
  static of(recording: Recording, { tab, task }: PageCall): Capture | undefined {
    if (!captures.has(recording.id) && recording.exists && recording.info.status === 'recording')
      captures.set(recording.id, new Capture(recording, tab, task.policies));
    const capture = captures.get(recording.id);
    capture?.obey(task.policies);
    return capture;
  }

  static running = (id: string): Capture | undefined => captures.get(id);

  /** While a command acts, the input that the page sees is that command's, and not a person's. */
  get isCommandRunning(): boolean {
    return this.runningCommands > 0;
  }

  async whileCommandRuns<Result>(run: () => Promise<Result>): Promise<Result> {
    this.runningCommands++;
    return run().finally(() => this.runningCommands--);
  }

  obey(policies: Policy[]): void {
    const all = [...new Map([...this.policies, ...policies].map((one) => [one.source, one])).values()];
    if (!isDeepStrictEqual(all, this.policies)) this.recording.policies = this.policies = all;
  }

  leavesOut(...addresses: string[]): boolean {
    if (!addresses.some((address) => isRefused(this.policies, address))) return false;
    this.addOnce({
      type: 'gap',
      text: 'The tab was at a page that the policy refuses. What was done there is missing.',
    });
    return true;
  }

  add(event: RecordedEvent): void {
    if (++this.count <= MAX_RECORDED_EVENTS) this.recording.add(event);
    else if (!this.added.has('full')) {
      this.added.add('full');
      this.recording.add({
        type: 'gap',
        text: `A recording holds ${MAX_RECORDED_EVENTS} events. The rest is missing.`,
      });
    }
  }

  addOnce(event: RecordedEvent): void {
    const key = JSON.stringify(event);
    if (!this.added.has(key)) this.add(event);
    if (this.count <= MAX_RECORDED_EVENTS) this.added.add(key);
  }

  /** Adds steps in the order of the calls, however long each takes to describe. */
  addActions(described: Promise<Action[]>): void {
    const actions = withTimeout(ANSWER_MS, 'Describing a step', described).catch(() => undefined);
    this.queue = this.queue
      .then(async () => {
        const events = (await actions)?.flatMap((action) => eventsOf(action, this.args));
        for (const event of [...this.args.takeChanges(), ...(events ?? [leftOut('A step in a frame that has gone')])])
          this.add(event);
      })
      .catch(() => this.addOnce({ type: 'gap', text: 'A step could not be written.' }))
      .catch(() => {});
  }

  /** Waits until every step so far has been written. */
  written = (): Promise<void> => this.queue;

  /** Ends the capture with nothing missing. */
  async end(): Promise<void> {
    // The page's answers come after any report that it had yet to send.
    const finishing = Promise.allSettled([this.person?.stop(), this.traffic.finish()]);
    await withTimeout(ANSWER_MS, 'Ending a recording', this.tab.unlessDialog(finishing)).catch(() => {});
    await this.queue;
    if (this.ended.aborted) return;
    const url = this.tab.page.url();
    const isKept = /^https?:/.test(url) && !isRefused(this.policies, url);
    const detached: RecordedEvent = { type: 'detached', url: isKept ? this.args.url(url) : undefined };
    this.close();
    this.recording.add(detached);
  }

  private close(): void {
    for (const event of this.args.takeChanges()) this.add(event);
    captures.delete(this.recording.id);
    this.ending.abort();
  }

  /** A replay starts where the recording does, and follows it to wherever the tab went during a pause. */
  private async firstActions(earlier: RecordedEvent[], url: string): Promise<Action[]> {
    if (!/^https?:/.test(url) || this.leavesOut(url)) return [];
    await this.tab.unlessDialog(secretsOf(this.tab).learnCookies());
    const last = earlier.findLast((event) => event.type === 'attached' || event.type === 'detached');
    const hasMoved = !last || (last.type === 'detached' && last.url !== this.args.url(url));
    return hasMoved ? [{ tool: 'go', effect: 'moves', args: { url }, targets: {}, frames: [] }] : [];
  }
}

/** A mark without the secrets that it repeats, once the steps before it are written. The recording may be paused. */
export async function redactedMark(id: string, tab: CommandTab, label: string): Promise<string> {
  await captures.get(id)?.written();
  const args = remembered.get(id) ?? new RecordedArguments();
  args.isKnownSecret = knowsSecretsOf(tab);
  return args.prose(label);
}
