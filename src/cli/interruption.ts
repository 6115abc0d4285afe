import { exitCodes } from '../base/error-codes.ts';
import { whenStdoutCloses } from './terminal.ts';

/** How long an interrupted command gets to say how its round is recovered. */
const GRACE_MS = 500;
const CLEAN_UP_MS = 10_000;

/** Aborts `interruption` when the command is told to stop, and exits if it then does not. `needsCleanUp` gives it longer. */
export function listenForInterruption(needsCleanUp: boolean, interruption: AbortController): void {
  const interrupt = (): void => {
    interruption.abort();
    setTimeout(() => process.exit(exitCodes.interrupted), needsCleanUp ? CLEAN_UP_MS : GRACE_MS);
  };
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
  if (!needsCleanUp) return;
  process.on('SIGHUP', interrupt);
  whenStdoutCloses(interrupt);
}
