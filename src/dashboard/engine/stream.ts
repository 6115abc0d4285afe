import type { Failure } from '../../base/errors.ts';
import type { CommandName, InputOf, OutputOf, UpdateOf } from '../../contract/index.ts';
import { withToken } from './api.ts';

const RECONNECT_MS = 1000;

interface Listeners<Name extends CommandName> {
  update(update: UpdateOf<Name>): void;
  opened?(): void;
  /** The stream broke or was refused, and will be tried again. */
  broke?(failure?: Failure): void;
  ended?(output: OutputOf<Name>): void;
}

/**
 * Follows a command's updates until it ends or the returned function is called. A browser has six connections for all
 * its tabs, so a hidden page lets go of its own.
 */
export function follow<Name extends CommandName>(
  command: Name,
  input: InputOf<Name>,
  listeners: Listeners<Name>,
): () => void {
  let source: EventSource | undefined;
  let retry: number | undefined;

  function disconnect(): void {
    source?.close();
    clearTimeout(retry);
  }

  function stop(): void {
    disconnect();
    document.removeEventListener('visibilitychange', connect);
  }

  // An EventSource gives up for good on an error status, so the retries are ours.
  function tryLater(failure?: Failure): void {
    disconnect();
    retry = window.setTimeout(connect, RECONNECT_MS);
    listeners.broke?.(failure);
  }

  function connect(): void {
    disconnect();
    if (document.hidden) return;
    source = new EventSource(withToken(`/api/${command}`, { input: JSON.stringify(input) }));
    source.addEventListener('open', () => listeners.opened?.());
    source.addEventListener('update', ({ data }) => listeners.update(JSON.parse(data) as UpdateOf<Name>));
    source.addEventListener('failure', ({ data }) => tryLater(JSON.parse(data) as Failure));
    source.addEventListener('error', () => tryLater());
    source.addEventListener('result', ({ data }) => {
      stop();
      listeners.ended?.(JSON.parse(data) as OutputOf<Name>);
    });
  }

  document.addEventListener('visibilitychange', connect);
  connect();
  return stop;
}
