import type { Worker } from 'bullmq';
import type { ChangeView } from '../contract/views.ts';
import type { Store } from './connection.ts';
import { keys } from './keys.ts';
import { serveQueue, withQueue } from './queues.ts';

/** The waits double from one second, and add up to a day and a half. */
const RETRIES = { attempts: 18, backoff: { type: 'exponential', delay: 1000 } };

/** Written by the very commit that ends or parks a round, so that no crash can come between the two. */
export interface OutboxEntry {
  entryId: string;
  change: ChangeView;
}

/** Neither the address nor the secret is stored: each attempt takes them from the engine's settings. */
export interface Delivery {
  id: string;
  body: string;
}

const webhookQueueName = (machine: string): string => `webhooks-${machine}`;

/** The oldest entries. */
export async function readOutbox(store: Store, machine: string, count: number): Promise<OutboxEntry[]> {
  const entries = await store.xrange(keys.outbox(machine), '-', '+', 'COUNT', count);
  return entries.map(([entryId, [, change]]) => ({ entryId, change: JSON.parse(change!) as ChangeView }));
}

export async function removeFromOutbox(store: Store, machine: string, entries: OutboxEntry[]): Promise<void> {
  await store.xdel(keys.outbox(machine), ...entries.map(({ entryId }) => entryId));
}

/** One that is queued already is not queued again. */
export async function queueDeliveries(store: Store, machine: string, deliveries: Delivery[]): Promise<void> {
  const jobs = deliveries.map((data) => ({
    name: 'deliver',
    data,
    opts: { ...RETRIES, jobId: data.id, removeOnComplete: true, removeOnFail: true },
  }));
  await withQueue(store, webhookQueueName(machine), (queue) => queue.addBulk(jobs));
}

/** A delivery is tried again, later, if `deliver` throws or its process dies. */
export function serveDeliveries(
  store: Store,
  machine: string,
  lockMs: number,
  deliver: (delivery: Delivery) => Promise<void>,
): Worker<Delivery, void> {
  return serveQueue<Delivery, void>(store, webhookQueueName(machine), lockMs, ({ data }) => deliver(data));
}
