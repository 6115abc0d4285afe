import { createHmac, randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { requestedPartOf, RUN_VERSION, type Json, type Plan } from '../../../machines/workflow/plan.ts';
import { revealSecrets, type Secrets } from '../../../machines/workflow/secrets.ts';
import { SurfError } from '../../base/errors.ts';
import { mintRoundId, runIdOf } from '../../contract/ids.ts';
import { askerOf } from '../../contract/protocol.ts';
import { fileStepNamed } from '../../contract/workflows/file-steps.ts';
import type { CorrectionInput, PreparedRun, RunInput } from '../../contract/workflows/start.ts';
import { sha256 } from '../../base/files.ts';
import { askerIn } from '../../engine/access.ts';
import { assertStoreIsSafe } from '../../engine/store/safety.ts';
import { assertPermitted, policiesOf } from '../../home/access/index.ts';
import { isLimited } from '../../home/access/scope.ts';
import { isAskDefault } from '../../home/ask-defaults.ts';
import type { Paths } from '../../home/paths.ts';
import { settingTable } from '../../home/settings.ts';
import { keysForRun, ownModelSettings } from '../../semantic/models/settings.ts';
import { loadRun } from '../../store/runs.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { reusedRequestId } from '../../engine/rounds/create.ts';
import { storeRun } from '../../engine/workflows/create.ts';
import { schedule } from '../../engine/workflows/schedules.ts';
import { viewRun } from '../../engine/workflows/view.ts';

/** A digest that is keyed by a file in the home, so that a password cannot be guessed from what is in Redis. */
function digest({ runs }: Paths, value: unknown): string {
  const file = join(runs, 'salt');
  mkdirSync(runs, { recursive: true, mode: 0o700 });
  if (!existsSync(file)) writeFileAtomic.sync(file, randomBytes(32), { mode: 0o600 });
  return createHmac('sha256', readFileSync(file)).update(JSON.stringify(value)).digest('hex');
}

/** What a run is known by when the same command is run again. */
export const fingerprintOf = (paths: Paths, plan: Plan, secrets: Secrets): string =>
  digest(paths, revealSecrets(requestedPartOf(plan), secrets));

/** A write is the same one wherever it is asked from, and however its playbook has been edited since. */
function fingerprintOfWrite(paths: Paths, { name, target, args }: Plan, secrets: Secrets): string {
  const identity = revealSecrets([name, target.profile, args] as Json, secrets);
  // With no salt, a write is known in a home that has its run from a backup, and on the other machines of one Redis.
  return Object.keys(secrets).length === 0 ? sha256(JSON.stringify(identity)) : digest(paths, identity);
}

/** The plan to store, with those of the caller's settings that apply to each step's round. */
function planOf({ plan }: PreparedRun, { caller }: Call): Plan {
  const { session, hidesSecrets, credential, policies, settings: callerSettings = {} } = caller;
  const travelling = Object.values(settingTable).flatMap(({ variable, scope }) =>
    (scope === 'round' || isAskDefault(variable)) && variable in callerSettings
      ? [[variable, callerSettings[variable]]]
      : [],
  );
  const settings = { ...Object.fromEntries(travelling), ...ownModelSettings(caller).plain };
  return {
    version: RUN_VERSION,
    ...plan,
    session,
    hidesSecrets,
    credential,
    policies: policies?.length ? policies : undefined,
    askedBy: askerOf(caller),
    settings,
  };
}

async function launch(input: RunInput, prepared: PreparedRun, call: Call) {
  const { secrets, isWrite } = prepared;
  const plan = planOf(prepared, call);
  const fingerprint = (isWrite ? fingerprintOfWrite : fingerprintOf)(call.paths, plan, secrets);
  const { creation, id } = await storeRun(call, runIdOf(input.request_id ?? mintRoundId()), {
    plan,
    secrets: { ...secrets, ...keysForRun(plan, call.caller) },
    label: input.label ?? null,
    key: input.key ?? null,
    schedule: null,
    fingerprint,
    attachesTo: input.again ? 'none' : isWrite ? 'any' : 'unfinished',
  });
  if (creation === 'reused') throw reusedRequestId(id);
  if (creation === 'conflict')
    throw new SurfError(
      'key_conflict',
      `The key "${input.key}" belongs to run ${id}, whose steps or arguments differ.`,
      {
        details: { id },
      },
    );
  return { ...(await viewRun(call, (await loadRun(call.store, id)).run)), attached: creation === 'attached' };
}

/** The workflow that the caller has compiled, or else the one that is compiled here, if the caller may run it. */
export async function prepare(input: RunInput | CorrectionInput, call: Call): Promise<PreparedRun> {
  const prepared =
    (input.prepared as PreparedRun | undefined) ?? (await call.prepareRun(input, askerIn(call), call.warn));
  // A plan that comes ready made has not been checked here, so only a caller on the socket may bring one.
  if (!Array.isArray(prepared.plan?.nodes) || (input.prepared !== undefined && !call.caller.settings))
    throw new SurfError('bad_usage', '"prepared" is for the command line.');
  // A broken policy would fail every step.
  await policiesOf(askerIn(call));
  // Each step is judged again, with its values, as it is taken. This spares a run that could only stop halfway.
  if (isLimited(call.caller.credential))
    for (const node of prepared.plan.nodes)
      if (node.kind === 'command') await assertPermitted(askerIn(call), fileStepNamed(node.tool) ?? node.tool, {});
  await assertStoreIsSafe(call);
  return prepared;
}

const use = async (input: RunInput, call: Call) =>
  input.dry_run
    ? (await call.prepareRun(input, askerIn(call), call.warn)).rehearsal
    : launch(input, await prepare(input, call), call);

const start: Handler<'do'> = async (input, call) => {
  if (input.dry_run || input.cron === undefined) return use(input, call);
  const prepared = await prepare(input, call);
  const plan = planOf(prepared, call);
  return schedule(call, { ...input, cron: input.cron }, plan, {
    ...prepared.secrets,
    ...keysForRun(plan, call.caller),
  });
};

export const startHandlers = { use, do: start };
