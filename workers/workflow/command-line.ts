import { execFile } from 'node:child_process';
import { textOf } from '../../machines/workflow/escape.ts';
import { MAX_VALUE_BYTES } from '../../machines/workflow/limits.ts';
import { isObject, type Fields, type Json, type Signature } from '../../machines/workflow/plan.ts';
import { SurfError, type Failure } from '../../src/base/errors.ts';
import { parseJson } from '../../src/base/json-lines.ts';
import { STEP_VARIABLES } from '../../src/contract/workflows/step.ts';
import { surfCommand } from '../../src/home/own-command.ts';
import type { StepContext } from './step.ts';

interface Extras {
  /** For a spelling: queue the round under this key, and do not wait. */
  key?: string;
  /** For a spelling: its round is this one, which has ended. */
  round?: string;
}

/** A value is always joined to its flag, or after `--`, so that none can be read as a flag. */
function wordsOf({ fields, positionals }: Signature, input: Fields): string[] {
  const flags = Object.entries(input).flatMap(([field, value]) => {
    const flag = field.replaceAll('_', '-');
    if (positionals.includes(field)) return [];
    if (fields[field] === 'negated') return value ? [] : `--no-${flag}`;
    if (fields[field] === 'toggle') return value ? `--${flag}` : [];
    return [value].flat().map((one) => `--${flag}=${textOf(one)}`);
  });
  return [...flags, '--json', '--', ...positionals.flatMap((field) => [input[field] ?? []].flat().map(textOf))];
}

/** `web-ai` fails in its manual's envelope, on stderr. Our own code is in it, and says whether the outcome is known. */
function failureIn(output: Json, stderr: string): Failure | undefined {
  const errorOf = (value: unknown): Fields => (isObject(value) && isObject(value.error) ? value.error : {});
  const { evidence, message, retryHint: hint } = errorOf(parseJson(stderr));
  const found = isObject(evidence) ? { code: evidence.code, message, hint } : errorOf(output);
  return found.code ? (found as unknown as Failure) : undefined;
}

/** For what only the command line does, such as packing files: runs `surf`, with no shell, in the caller's folder. */
export function callCommandLine(
  setting: StepContext,
  tool: string,
  input: Fields,
  { key, round }: Extras = {},
): Promise<Json> {
  const { services, sources, signal } = setting;
  const { signatures, folder, settings, session, hidesSecrets } = sources.plan;
  const [node, cli] = surfCommand;
  const env = {
    ...process.env,
    ...services.given,
    ...settings,
    // Set even when empty: an engine that a step's command line has started inherits that step's.
    [STEP_VARIABLES.key]: key ?? '',
    [STEP_VARIABLES.round]: round ?? '',
    [STEP_VARIABLES.hidesSecrets]: hidesSecrets ? '1' : '',
    SURF_HOME: services.paths.home,
    SURF_SESSION: session,
  };
  // A round's context may be too long for an argument, so it goes on stdin.
  const { context_text: context } = input;
  const flags = context === undefined ? input : { ...input, context_text: '-' };
  const words = [cli, ...tool.split(' '), ...wordsOf(signatures[tool]!, flags)];

  return new Promise((resolve, reject) => {
    const child = execFile(
      node,
      words,
      { cwd: folder, env, signal, maxBuffer: MAX_VALUE_BYTES },
      (error, stdout, stderr) => {
        const output = (parseJson(stdout) as Json | undefined) ?? stdout;
        if (!error) return resolve(output);
        const failure = failureIn(output, stderr);
        if (failure) return reject(new SurfError(failure.code, failure.message, failure));
        if (error.code === 'ENOENT')
          return reject(new SurfError('input_unreadable', `The run's folder, ${folder}, has gone.`));
        reject(
          new SurfError(
            error.signal || signal.aborted ? 'outcome_unknown' : 'workflow_failed',
            stderr.trim() || `${tool} exited with ${error.code}.`,
          ),
        );
      },
    );
    child.stdin!.on('error', () => {}).end(textOf(context));
  });
}
