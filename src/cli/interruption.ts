import { exitCodes } from '../base/errors.ts';
import { whenStdoutCloses } from './terminal.ts';

/** Time for a command to say how its round is recovered. */
const GRACE_MS = 500;
const CLEAR_UP_MS = 10_000;

/** Aborts `interruption` when the command is told to stop, and exits if it then does not. `clearsUp` gives it longer. */
export function listenForInterruption(clearsUp: boolean, interruption: AbortController): void {
  const interrupt = (): void => {
    interruption.abort();
    setTimeout(() => process.exit(exitCodes.interrupted), clearsUp ? CLEAR_UP_MS : GRACE_MS);
  };
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
  if (!clearsUp) return;
  process.on('SIGHUP', interrupt);
  whenStdoutCloses(interrupt);
}
