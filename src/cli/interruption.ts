import { exitCodes } from '../base/errors.ts';
import type { CommandName } from '../contract/index.ts';
import { whenStdoutCloses } from './terminal.ts';

/** Time for a command to say how its round is recovered. */
const GRACE_MS = 500;
const CLEAR_UP_MS = 10_000;

/** These start a browser that would outlive them, so they clear up however they are ended. */
const withOwnBrowser: string[] = ['sim', 'demo'] satisfies CommandName[];

/** Aborts `interruption` when the command is told to stop, and exits if it then does not. */
export function listenForInterruption(name: string, interruption: AbortController): void {
  const clearsUp = withOwnBrowser.includes(name);
  const interrupt = (): void => {
    interruption.abort();
    setTimeout(() => process.exit(exitCodes.interrupted), clearsUp ? CLEAR_UP_MS : GRACE_MS);
  };
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
  if (!clearsUp) return;
  process.on('SIGHUP', interrupt);
  whenStdoutCloses(interrupt);
}
