import type { Sources } from '../../machines/workflow/events.ts';
import type { Secrets } from '../../machines/workflow/secrets.ts';
import { inHelperProcess } from '../../src/client/helper-process.ts';
import { Client } from '../../src/client/index.ts';
import { awaitJob } from '../../src/client/wait.ts';
import type { Host } from '../../src/compat/compat-command.ts';
import type { Services } from '../../src/engine/services.ts';
import { parseSettings, type GivenSettings } from '../../src/home/settings.ts';
import { keysIn } from '../../src/semantic/models/settings.ts';

/** What every step of one run is taken with. */
export interface StepContext {
  services: Services;
  runId: string;
  sources: Sources;
  secrets: Secrets;
  /** Aborts when the run is over. */
  signal: AbortSignal;
}

/** The settings of whoever started the run. Their keys for models are kept with the run's secrets. */
export const settingsOfRun = ({ sources, secrets }: StepContext): GivenSettings => ({
  ...sources.plan.settings,
  ...keysIn(secrets),
});

/** A step as a caller of the engine, with the folder, settings and session of whoever started the run. */
export function callerOf(context: StepContext): Host {
  const { services, signal } = context;
  const { folder, session, hidesSecrets, credential, policies } = context.sources.plan;
  const given = { ...services.given, ...settingsOfRun(context) };
  const sources = Object.fromEntries(Object.keys(given).map((name) => [name, 'environment' as const]));
  const settings = parseSettings(given);
  const configuration = {
    home: services.paths.home,
    settings,
    given,
    sources,
    session,
    origin: context.runId,
    hidesSecrets,
    credential,
    policies,
    via: 'workflow' as const,
  };
  const caller = { client: new Client(configuration, undefined, true), signal, folder };
  return {
    ...caller,
    ...inHelperProcess(configuration, folder, signal),
    // As in a shell's pipeline, the value of the step before is a round's standard input.
    textName: 'stdin',
    json: true,
    say: () => {},
    wait: (job, observe) => awaitJob('result', job, caller, observe),
  };
}
