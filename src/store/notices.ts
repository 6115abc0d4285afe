import type { Worker } from 'bullmq';
import type { ChangeView } from '../contract/rounds/views.ts';
import type { RunStateChange } from '../contract/workflows/views.ts';
import type { Store } from './connection.ts';
import { readJournal } from './journal.ts';
import { keys } from './keys.ts';
import { serveQueue, withQueue } from './queues.ts';
import { readRunJournal, type RunEntry } from './runs.ts';

/** A webhook's retries. The waits double from one second, and add up to a day and a half. */
const RETRIES = { attempts: 18, backoff: { type: 'exponential', delay: 1000 } };

/** The steps by which a parked round finds out whether its trouble is over. */
const trialSteps: ChangeView['step'][] = ['queued', 'leasing', 'preflight', 'recovering'];
const MAX_TRIAL_STEPS = 20;
const MAX_BRANCH_COMMITS = 200;

export interface OutboxEntry {
  entryId: string;
  change: ChangeView | RunStateChange;
}

/** A webhook to post. Its address and secret are not stored: each attempt takes them from the engine's settings. */
export interface WebhookRequest {
  id: string;
  body: string;
}

const webhookQueueName = (machine: string): string => `webhooks-${machine}`;

/** Reads the outbox's oldest entries. */
export async function readOutbox(store: Store, machine: string, count: number): Promise<OutboxEntry[]> {
  const entries = await store.xrange(keys.outbox(machine), '-', '+', 'COUNT', count);
  return entries.map(([entryId, [, change]]) => ({ entryId, change: JSON.parse(change!) as OutboxEntry['change'] }));
}

/** Whether a parked round only retried its page and was parked for the same reason, which can repeat for ever. */
export async function isParkedAgain(store: Store, { id, revision, step, detail }: ChangeView): Promise<boolean> {
  if (step !== 'needsHuman') return false;
  const recent = await readJournal(store, id, Math.max(0, revision - MAX_TRIAL_STEPS));
  const earlier = recent.filter((change) => change.revision < revision);
  // Another extension's frame can end a trial at any step.
  const isTrial = (change: ChangeView): boolean =>
    detail === 'extension_conflict' ? change.step !== step : trialSteps.includes(change.step);
  const start = earlier.findLastIndex((change) => !isTrial(change));
  const [parked, resumed] = [earlier[start], earlier[start + 1]];
  return parked?.step === step && parked.detail === detail && resumed?.event === 'page.usable';
}

/** Whether a run only took steps in another branch and is back at the same question, which can repeat for ever. */
export async function isAskingAgain(store: Store, { id, revision, state }: RunStateChange): Promise<boolean> {
  if (state !== 'needs_human') return false;
  const recent = await readRunJournal(store, id, Math.max(0, revision - MAX_BRANCH_COMMITS), revision - 1);
  const asked = recent.findLastIndex((entry) => entry.revision < revision && entry.state === state);
  const isNewQuestion = ({ event, marks }: RunEntry): boolean =>
    event === 'resume' || marks.some(({ status }) => status === 'asking' || status === 'unknown');
  return asked >= 0 && !recent.slice(asked + 1).some(isNewQuestion);
}

export async function removeFromOutbox(store: Store, machine: string, entries: OutboxEntry[]): Promise<void> {
  await store.xdel(keys.outbox(machine), ...entries.map(({ entryId }) => entryId));
}

/** Queues webhooks. One whose id is queued already is skipped. */
export async function queueWebhooks(store: Store, machine: string, requests: WebhookRequest[]): Promise<void> {
  const jobs = requests.map((data) => ({
    name: 'deliver',
    data,
    opts: { ...RETRIES, jobId: data.id, removeOnComplete: true, removeOnFail: true },
  }));
  await withQueue(store, webhookQueueName(machine), (queue) => queue.addBulk(jobs));
}

/** Drops the webhooks that are queued, when no engine is going to post them. */
export async function dropWebhooks(store: Store, machine: string): Promise<void> {
  await withQueue(store, webhookQueueName(machine), (queue) => queue.drain(true));
}

/** Posts the queued webhooks. Each is tried again later if `send` throws or its process dies. */
export function serveWebhooks(
  store: Store,
  machine: string,
  lockMs: number,
  send: (request: WebhookRequest) => Promise<void>,
): Worker<WebhookRequest, void> {
  return serveQueue<WebhookRequest, void>(store, webhookQueueName(machine), lockMs, ({ data }) => send(data));
}
