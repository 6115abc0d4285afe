import { readFileSync } from 'node:fs';
import { failure, failureOf, SurfError, type Failure } from '../../base/errors.ts';
import { writeFileSet } from '../../base/files.ts';
import { assertWritable } from '../../client/paths.ts';
import type { JobOutcome } from '../../client/wait.ts';
import { DURATION_FORMS, isTimerLength, parseDuration } from '../../contract/duration.ts';
import type { Host, Report } from '../compat-command.ts';
import { refusalFiles } from './files.ts';
import { metaOf, type Meta } from './meta.ts';
import { FORMAT, optionsSchema, sidecarsOf, type GivenOptions } from './options.ts';
import { FAILED_CHECK, verdictOn } from './verdict.ts';

const DEFAULT_TIMEOUT = '2400';
const CLOSING_CALL_MS = 15_000;

/** A report whose value is the round's meta file. */
export interface Conclusion extends Report {
  value: Meta;
}

const conclusionOf = (meta: Meta, error?: Failure, round?: JobOutcome): Conclusion => ({
  value: meta,
  text: `${meta.proof_status}: ${error ? meta.meta_output : meta.output}`,
  error,
  round,
});

export function timeoutMsOf(flag: string | number | undefined): number {
  const given = flag ?? (process.env.SURF_WEBGPT_TIMEOUT || DEFAULT_TIMEOUT);
  const ms = parseDuration(given);
  if (ms > 0 && isTimerLength(ms)) return ms;
  const source = flag === undefined ? 'SURF_WEBGPT_TIMEOUT' : '--timeout';
  throw new SurfError('bad_usage', `${source} must be ${DURATION_FORMS}, above zero, not "${given}".`);
}

/** Checks that each of a round's files is writable and has a path of its own, which is not the prompt's. */
export function assertPathsAreFree(options: GivenOptions): void {
  const { output, raw, meta, receipt, submitted, input } = options;
  const paths = [output, raw, meta, receipt, submitted, ...(receipt ? Object.values(sidecarsOf(options)) : [])];
  for (const [index, path] of paths.entries()) {
    if (!path) continue;
    assertWritable(path, 'file');
    if (path === '/dev/null' ? path === meta : path === input || paths.indexOf(path) < index)
      throw new SurfError('bad_usage', `${path} cannot take this file: each needs a path of its own.`, {
        hint: 'Name another.',
      });
  }
}

const haltOf = ({ code, message, hint }: Failure) => ({ code, message, hint });

/** Writes a refusal's meta, which an agent reads rather than stderr. A round that may be queued writes its own. */
export async function reportRefusal(given: GivenOptions, cause: unknown): Promise<Conclusion> {
  const error = failureOf(cause);
  if (
    error.code === 'dispatch_unconfirmed' ||
    error.code === 'interrupted' ||
    !(cause instanceof Error && 'failure' in cause)
  )
    throw cause;
  const options = optionsSchema.parse({ ...given, halt: haltOf(error) });
  await writeFileSet(refusalFiles(options));
  return conclusionOf(metaOf(options, verdictOn(options)!), error);
}

/** Has the engine write the files of a round that has been waited for, and reads the verdict from them. */
export async function conclude(id: string, round: JobOutcome, given: GivenOptions, host: Host): Promise<Conclusion> {
  if (round.error?.code === 'interrupted') throw new SurfError('interrupted', round.error.message, round.error);
  const signal = AbortSignal.timeout(CLOSING_CALL_MS);
  const options = { ...given, halt: round.error && !round.ended_at ? haltOf(round.error) : null };
  await host.client.call('files', { id, format: FORMAT, options }, { signal }).catch((cause: unknown) => {
    throw signal.aborted
      ? new SurfError('not_finished', `The files of round ${id} are not complete yet.`, { details: { id } })
      : cause;
  });
  const meta = JSON.parse(readFileSync(given.meta, 'utf8')) as Meta;
  for (const warning of meta.warnings) host.say(`Warning: ${warning}`);
  // From here on the same command asks anew, rather than attach to this round.
  if (round.state === 'captured') await host.client.markCollected(id);
  const isProven = meta.proof_status === 'response_proven';
  if (isProven && !meta.failure) return conclusionOf(meta);
  const shortfall = meta.failure === FAILED_CHECK ? FAILED_CHECK : 'artifact_missing';
  const code = isProven ? shortfall : (round.error?.code ?? 'submitted_no_response_proof');
  return conclusionOf(meta, failure(code, meta.agent_diagnosis, { details: { id }, hint: meta.agent_action }), round);
}
