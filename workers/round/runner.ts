import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Effect, RoundEvent } from '../../machines/round/events.ts';
import { problems } from '../../machines/round/problems.ts';
import type { Round } from '../../machines/round/record.ts';
import { draftOf } from '../../machines/round/sentinel.ts';
import { rereadPauseMs } from '../../machines/round/stalls.ts';
import { accountOf } from '../../machines/round/state.ts';
import type { StoredFile } from '../../machines/round/stored-files.ts';
import type { LeasedTab } from '../../src/browser/leased-tab.ts';
import { shareFile } from '../../src/engine/blobs.ts';
import type { Services } from '../../src/engine/services.ts';
import { putBlob } from '../../src/home/blobs.ts';
import { crashWindow } from '../../src/base/crash-window.ts';
import { writeAtomically } from '../../src/base/files.ts';
import { Wakeup } from '../../src/base/time.ts';
import { providerNamed } from '../../src/providers/index.ts';
import type { Provider } from '../../src/providers/provider.ts';
import { sendTurnWaitMs, noteLogin } from '../../src/store/accounts.ts';
import { advance } from '../../src/store/advance.ts';
import { shareEvidence, type EvidenceFile } from '../../src/store/evidence.ts';
import { writeHeartbeat, type Draft } from '../../src/store/progress.ts';
import type { Lease } from '../../src/store/leases.ts';
import { freesNothing, type EngineEvent } from '../../src/store/event-bus.ts';
import { findRound, readText } from '../../src/store/records.ts';
import { audited } from './answer/audit.ts';
import { capture } from './answer/capture.ts';
import { putChoiceBack } from './sending/model-choice.ts';
import { compose } from './sending/compose.ts';
import { click, settle } from './sending/delivery.ts';
import { fileTaskEffects } from './file-tasks.ts';
import { addLanguageHint } from './opening/language.ts';
import { putToolsBack } from './sending/modes.ts';
import { ProgressMonitor } from './answer/progress-monitor.ts';
import { NetworkWitness } from './network-witness.ts';
import { isBorrowed } from './named-tab.ts';
import { open } from './opening/open.ts';
import { leaveToPerson } from './opening/recheck.ts';
import { reopen } from './opening/reopen.ts';
import { captureReport, watchResearch } from './answer/research.ts';
import type { Outcome, EffectContext } from './effect-context.ts';
import { keepChangedPage, cleanUpPage } from './cleanup.ts';
import { watch } from './answer/watch.ts';
import { withdraw } from './cancel.ts';

const effectHandlers: Record<Effect, (context: EffectContext, monitor: ProgressMonitor) => Promise<Outcome>> = {
  open,
  compose,
  click,
  settle,
  reopen,
  watch: audited(watch),
  capture: audited(capture),
  withdraw,
};

function effectHandlersFor({ request: { modes } }: Round, { products }: Provider): typeof effectHandlers {
  if (modes?.errand) return { ...effectHandlers, ...fileTaskEffects };
  return modes?.tools?.includes('research') && products.research
    ? { ...effectHandlers, watch: watchResearch, capture: audited(captureReport) }
    : effectHandlers;
}

const endings: Outcome['type'][] = ['answer.captured', 'blocked', 'withdrawn'];
const effectsAfterModelChoice: Effect[] = ['compose', 'click', 'settle', 'withdraw'];
const HEARTBEAT_MS = { growing: 250, still: 2000 };
const MAX_TURN_WAIT_MS = 2000;
const neverAborts = new AbortController().signal;

/** Runs a round under one lease: commits an event, runs the effect that the machine names, and repeats. */
export class RoundRunner implements EffectContext, Disposable {
  readonly provider: Provider;
  readonly pageMs: number;
  readonly folder: string;
  network: NetworkWitness;
  signal = neverAborts;
  unblockSends?: () => void;
  warmPage: EffectContext['warmPage'];
  isTypedAhead?: boolean;
  survivingPage?: EffectContext['survivingPage'];

  private readonly cancellation = new AbortController();
  private readonly accountChanged = new Wakeup();
  private readonly listening: Disposable;
  private readonly monitor: ProgressMonitor;
  private clockOffset = 0;
  private lastBeat = { at: 0, chars: -1 };

  constructor(
    readonly services: Services,
    private readonly lease: Lease,
    readonly tab: LeasedTab,
    public round: Round,
  ) {
    const provider = providerNamed(round.request.provider);
    const { modes, url } = round.request;
    const pageUrl = (): string | null => (tab.page.url().startsWith('http') ? tab.page.url() : url);
    this.provider = {
      ...provider,
      // A temporary chat cannot be opened again, whatever id its traffic gives it.
      conversationWithId: (id) => (modes?.temporary ? null : provider.conversationWithId(id, pageUrl())),
    };
    if (tab.wasEvicted)
      this.survivingPage = round.step === 'preparing' || round.step === 'sending' ? 'ready' : 'loaded';
    this.warmPage = tab.warmPage;
    this.pageMs = services.settings.pageSeconds * 1000;
    this.folder = join(services.paths.receipts, round.id);
    this.network = new NetworkWitness(tab.hub, this.provider, round);
    this.monitor = new ProgressMonitor(this, services.store);
    this.listening = services.eventBus.listen((item) => void this.onEngineEvent(item));
  }

  async run(first: RoundEvent): Promise<void> {
    for (let effect = await this.commit(first); effect;) effect = await this.commit(await this.perform(effect));
    // The round has left the tab, which the user may now use, so its traffic is no longer recorded. The exception is a
    // tab of ours in which an answer may yet come, since `recover` reads that answer from the recording.
    const { sent, step } = this.round;
    if (sent === 'no' || step === 'captured' || isBorrowed(this)) await this.network.stopRecording();
  }

  now(): number {
    return Date.now() + this.clockOffset;
  }

  prompt(): Promise<string> {
    return readText(this.services.store, this.round.id, 'prompt');
  }

  async earlierText(): Promise<string> {
    const { modes, parentId } = this.round.request;
    return modes?.continues ? readText(this.services.store, parentId!, 'answer') : '';
  }

  async keepFile(name: string, content: Buffer): Promise<StoredFile> {
    const file = { name, ...(await putBlob(this.services.paths, content)) };
    if (this.round.request.machine !== this.services.machine) await shareFile(this.services, file);
    return file;
  }

  async report(event: RoundEvent): Promise<void> {
    await this.commit(event);
  }

  async heartbeat(chars: number, draft: () => Promise<Draft>): Promise<void> {
    if (Date.now() - this.lastBeat.at < HEARTBEAT_MS[chars === this.lastBeat.chars ? 'still' : 'growing']) return;
    this.lastBeat = { at: Date.now(), chars };
    const { id, request } = this.round;
    if (this.services.store.status !== 'ready') return;
    const { text, isExact } = await draft();
    void writeHeartbeat(this.services.store, id, { chars }, { text: draftOf(text, request.sentinel), isExact });
  }

  noteLogin(user: string | null): Promise<boolean> {
    return noteLogin(this.services.store, accountOf(this.round), user);
  }

  /** Stores evidence with the receipt, which the submitting machine writes. */
  keepEvidence(name: EvidenceFile, content: Buffer): Promise<void> {
    const { store, machine } = this.services;
    const { id, request } = this.round;
    return request.machine === machine
      ? writeAtomically(join(this.folder, name), content, 0o600)
      : shareEvidence(store, id, name, content);
  }

  [Symbol.dispose](): void {
    this.listening[Symbol.dispose]();
  }

  private async perform(effect: Effect): Promise<Outcome> {
    // A cancel interrupts neither `withdraw`, which carries it out, nor `capture`, whose answer is already whole.
    this.signal = effect === 'withdraw' || effect === 'capture' ? neverAborts : this.cancellation.signal;
    if (effect === 'click') this.network = new NetworkWitness(this.tab.hub, this.provider, this.round);
    try {
      this.signal.throwIfAborted();
      if (!this.round.focus) await this.monitor.noteFocus('midway');
      crashWindow('before', effect);
      const outcome = await effectHandlersFor(this.round, this.provider)[effect](this, this.monitor);
      crashWindow('after', effect);
      if (effect === 'open' || effect === 'reopen') this.survivingPage = undefined;
      if (outcome.type === 'answer.changed') await sleep(rereadPauseMs(this.round));
      if (outcome.type === 'blocked') {
        if (problems[outcome.problem.code] === 'signIn') await leaveToPerson(this);
        outcome.problem = await addLanguageHint(this, outcome.problem);
        await cleanUpPage(this, outcome.problem);
      }
      if (outcome.type === 'answer.captured' && [...this.round.fallback, ...(outcome.fallback ?? [])].length > 0)
        await keepChangedPage(this);
      if (effectsAfterModelChoice.includes(effect) && outcome.type !== 'latch.armed') {
        await putToolsBack(this);
        await putChoiceBack(this, effect === 'settle' || effect === 'withdraw');
      }
      if (endings.includes(outcome.type)) await this.monitor.noteFocus('last');
      return outcome;
    } catch (error) {
      if (this.signal.aborted) return { type: 'interrupted' };
      throw error;
    }
  }

  private async commit({ text, ...event }: Outcome): Promise<Effect | undefined> {
    const { store, log } = this.services;
    const step = await advance(store, this.round.id, event, { lease: this.lease, text });
    this.round = step.round;
    if (step.round.cancelRequested) this.cancellation.abort();
    switch (step.outcome) {
      case 'committed':
        this.clockOffset = step.round.updatedAt - Date.now();
        log.info({ round: step.round.id, epoch: this.lease.epoch }, `${event.type} → ${step.round.step}`);
        return step.effect;
      case 'account_held':
        if (this.isTypedAhead) await cleanUpPage(this);
        return this.commit({ type: 'account.held' });
      case 'turn_taken':
        if (step.round.cancelRequested) return this.commit({ type: 'interrupted' });
        await this.accountChanged.wait(Math.min(MAX_TURN_WAIT_MS, await sendTurnWaitMs(store, accountOf(step.round))));
        return this.commit(event);
      default:
        throw new Error(`${event.type} was not committed in ${step.round.step}: ${step.outcome}.`);
    }
  }

  private async onEngineEvent(item: EngineEvent): Promise<void> {
    const { id } = this.round;
    if ('account' in item && item.account === accountOf(this.round) && !freesNothing(item)) this.accountChanged.ring();
    const mayBeCancelled =
      item.kind === 'resync' || (item.kind === 'change' && item.id === id && item.change.event === 'cancel');
    if (mayBeCancelled && (await findRound(this.services.store, id))?.round.cancelRequested) this.cancellation.abort();
  }
}
