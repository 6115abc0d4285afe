import type { Redis } from 'ioredis';
import type { ChangeView } from '../contract/rounds/views.ts';
import type { RunStateChange } from '../contract/workflows/views.ts';
import { keepPinging, type Store } from './connection.ts';
import { keys } from './keys.ts';
import type { Write } from './indexes.ts';

/**
 * A message between processes. It only says what to read again: the record is the truth. `glimpse` is a new progress
 * sample, `delivered` says that a round's files are written, and `resync` that events may have been missed.
 */
export type EngineEvent =
  | { kind: 'change'; id: string; account: string; change: ChangeView }
  | { kind: 'heartbeat'; id: string; draft?: string; draftStart?: number }
  | { kind: 'glimpse'; id: string }
  | { kind: 'delivered'; id: string }
  | { kind: 'account'; account: string }
  | { kind: 'serve'; profile: string; tabId: number }
  | { kind: 'run'; run: string; machine: string; revision: number; state: string; change?: RunStateChange }
  | { kind: 'recall'; recalled: string; machine: string }
  | { kind: 'resync' };

export function publishWrite(event: EngineEvent): Write {
  return ['PUBLISH', keys.eventBus, JSON.stringify(event)];
}

export async function publish(store: Store, event: EngineEvent): Promise<void> {
  await store.publish(keys.eventBus, JSON.stringify(event));
}

export function concerns(event: EngineEvent, id: string): boolean {
  return event.kind === 'resync' || ('id' in event && event.id === id);
}

/** Whether an event is a round's step forward, which gives up no slot, hold or send turn that another could wait for. */
export function freesNothing(event: EngineEvent): boolean {
  return event.kind === 'change' && ['leasing', 'preparing', 'sending', 'capturing'].includes(event.change.step);
}

/** A process's one subscription to the engine's events, which it passes on to its listeners. */
export class EventBus {
  private readonly listeners = new Set<(event: EngineEvent) => void>();
  private readonly connection: Redis;

  constructor(store: Store) {
    this.connection = store.duplicate({ autoResubscribe: false });
    keepPinging(this.connection);
    this.connection.on('error', () => {}); // The main connection reports the same outage.
    this.connection.on('message', (_, text) => this.emit(JSON.parse(text) as EngineEvent));
    this.connection.on('ready', () => {
      this.connection.subscribe(keys.eventBus).then(
        () => this.emit({ kind: 'resync' }),
        () => {},
      );
    });
  }

  listen(listener: (event: EngineEvent) => void): Disposable {
    this.listeners.add(listener);
    return { [Symbol.dispose]: () => this.listeners.delete(listener) };
  }

  private emit(event: EngineEvent): void {
    for (const listener of this.listeners) listener(event);
  }
}
