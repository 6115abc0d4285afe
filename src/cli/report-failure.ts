import { errors, exitCodes, type Failure } from '../base/errors.ts';
import { printJson, say } from './terminal.ts';

/** Prints a failure, beside the fields of whatever it concerns, and returns the exit code. */
export function reportFailure(error: Failure, json: boolean, beside: object = {}): number {
  if (json) printJson({ ...beside, error });
  if (!json || error.code === 'interrupted') say(`[${error.code}] ${error.message}\n${error.hint}`);
  // A newer engine may know codes that this command does not.
  return exitCodes[errors[error.code]?.exit ?? 'failure'];
}
