import { setTimeout as sleep } from 'node:timers/promises';
import { failureOf, SurfError } from '../../base/errors.ts';
import type { InputOf, OutputOf } from '../../contract/index.ts';
import type { PageCommand } from '../../contract/page/define.ts';
import { onPageCommands } from '../../contract/page/index.ts';
import { askerIn } from '../../engine/access.ts';
import type { Call } from '../../engine/services.ts';
import { targetNamedBy } from '../../engine/tabs/resolve.ts';
import { changeRecordings, unfinishedRecordings } from '../../engine/workflows/recordings.ts';
import { policiesOf } from '../../home/access/index.ts';
import { Recording } from '../../playbooks/recording.ts';
import { inWorker } from '../page/forward.ts';

type Daemon = Omit<Call, 'caller' | 'signal' | 'update' | 'warn' | 'run'> & Partial<Pick<Call, 'caller'>>;
type Order = Pick<InputOf<'page.record'>, 'action' | 'hold_ms' | 'label'>;

const RETRY_MS = 1000;
const MAX_TRIES = 10;
/** A hold that lasted this long had succeeded, so the count of tries starts again. */
const STEADY_MS = 60_000;
const TOO_LONG = 'it had run for its longest time';
/** The failures after which the engine may get the tab back. */
const PASSING = /^(outcome_unknown|engine_unavailable|redis_unavailable|internal)$/;

/** Gives the worker an order about a recording. It outlasts the command that gave rise to it, so it keeps only its policies. */
export async function orderCapture(daemon: Daemon, recording: Pick<Recording, 'id' | 'info'>, order: Order) {
  const { tab_id, profile, target_id } = recording.info;
  const ignore = (): void => {};
  const caller = { via: 'client', policies: daemon.caller?.policies };
  const call = { ...daemon, caller, signal: new AbortController().signal, noteTab: undefined };
  const detached = { ...call, update: ignore, warn: ignore } as unknown as Call<unknown>;
  // A capture leaves refused pages out by itself, and must be held and ended wherever its tab has gone.
  const tab = await targetNamedBy(detached, { tab_id, profile });
  // After a restart of the browser, the id may be another tab's.
  if (tab.targetId !== target_id) throw new SurfError('tab_gone', `Tab ${tab_id} has been closed.`);
  const policies = order.action === 'capture' ? await policiesOf(askerIn(detached)) : [];
  const input = { hold_ms: 0, ...order, id: recording.id, tab_id, profile };
  const command = onPageCommands['page.record'] as PageCommand;
  return (await inWorker(detached, command, input, tab, policies)) as OutputOf<'page.record'>;
}

/** Holds a recording's tab until capture ends. Returns why it ended, unless that was asked for. */
async function hold(daemon: Daemon, recording: Recording): Promise<string | undefined> {
  for (let tries = 1; recording.exists && recording.info.status === 'recording'; tries++) {
    const hold_ms = Date.parse(recording.info.pauses_at) - Date.now();
    if (hold_ms <= 0) return TOO_LONG;
    const began = Date.now();
    try {
      const { capture } = await orderCapture(daemon, recording, { action: 'capture', hold_ms });
      if (capture === 'ended') return undefined;
      if (capture === 'overdue') return TOO_LONG;
      if (capture === 'cut') return 'the tab was closed, or the browser let go of it';
    } catch (error) {
      const { code, message } = failureOf(error);
      if (Date.now() - began > STEADY_MS) tries = 0;
      if (!PASSING.test(code) || tries >= MAX_TRIES) return message.replace(/\.$/, '');
      await sleep(RETRY_MS);
    }
  }
  return undefined;
}

/** Keeps a recording's capture going through restarts of the worker. If that fails, it pauses it, and notes why. */
export function keepRecording(daemon: Daemon, recording: Recording): void {
  const pause = (why?: string): void => {
    if (!why || !recording.exists || recording.info.status !== 'recording') return;
    recording.noteIfCutOff(why);
    recording.add({ type: 'note', text: `The recording paused by itself: ${why}.` });
    changeRecordings(() => recording.update({ status: 'paused' }));
  };
  hold(daemon, recording)
    .then(pause)
    .catch((err: unknown) => daemon.log.debug({ err }, 'A recording could not be kept.'));
}

/** Takes up the recordings that an earlier daemon left running. */
export function keepRecordings(daemon: Daemon): void {
  for (const { id, status } of unfinishedRecordings(daemon.paths))
    if (status === 'recording') keepRecording(daemon, new Recording(daemon.paths, id));
}
