import { requestedPartOf, type Plan } from '../../../machines/workflow/plan.ts';
import { revealSecrets, type Secrets } from '../../../machines/workflow/secrets.ts';
import { SurfError } from '../../base/errors.ts';
import { runIdOf } from '../../contract/ids.ts';
import type { Credential } from '../../contract/protocol.ts';
import type { ScheduleView } from '../../contract/workflows/views.ts';
import { sha256 } from '../../base/files.ts';
import { isRevoked } from '../../home/access/index.ts';
import { assertOwns, isLimited } from '../../home/access/scope.ts';
import { RunFiles } from '../../store/run-files.ts';
import { findSchedule, putSchedule, removeSchedule } from '../../store/run-queue.ts';
import type { Services } from '../services.ts';
import { storeRun, type Stored } from './create.ts';

export const scheduleFiles = ({ paths }: Services, name: string): RunFiles =>
  new RunFiles(paths, `schedule-${sha256(name).slice(0, 24)}`);

/** A schedule's name without colons: BullMQ takes a name with four for one of its old format, and refuses it. */
export const schedulerName = (given: string): string => given.replaceAll(':', '-');

const identityOf = (plan: Plan, secrets: Secrets): string =>
  JSON.stringify(revealSecrets(requestedPartOf(plan), secrets));

/** Refuses to let a limited credential replace or remove a schedule that is not its own. */
export async function assertMayChangeSchedule(services: Services, name: string, credential?: Credential) {
  if (!isLimited(credential)) return;
  if (!(await findSchedule(services.store, services.machine, name))) return;
  const plan = await scheduleFiles(services, name).plan();
  assertOwns(credential, plan.credential, "Changing somebody else's schedule");
}

/** Removes a schedule and its files. */
export async function unschedule(services: Services, name: string): Promise<void> {
  if (await removeSchedule(services.store, services.machine, name)) await scheduleFiles(services, name).remove();
}

/** Stores a schedule. It replaces one with the same label, but not one that merely has the same workflow. */
export async function schedule(
  services: Services,
  {
    cron,
    timezone = Intl.DateTimeFormat().resolvedOptions().timeZone,
    label,
    paused = false,
  }: { cron: string; timezone?: string; label?: string; paused?: boolean },
  plan: Plan,
  secrets: Secrets,
): Promise<ScheduleView> {
  const { store, machine } = services;
  const name = schedulerName(label ?? plan.name);
  const files = scheduleFiles(services, name);
  const find = () => findSchedule(store, machine, name);
  await assertMayChangeSchedule(services, name, plan.credential);
  const there = label === undefined && (await find());
  if (
    there &&
    (there.cron !== cron || identityOf(await files.plan(), await files.secrets()) !== identityOf(plan, secrets))
  )
    throw new SurfError('bad_usage', `There is another schedule named "${name}".`, {
      hint: `Name this one with --label, or replace that one: --label "${name}"`,
    });
  await files.create(plan, secrets);
  await putSchedule(store, machine, { name, workflow: plan.name, cron, timezone, paused });
  return (await find())!;
}

/**
 * Starts a schedule's run: one for each `occasion` however often it is called, and none while the last is unfinished.
 * A schedule whose credential has been revoked is removed instead.
 */
export async function startScheduled(services: Services, name: string, occasion: string): Promise<Stored | undefined> {
  const files = scheduleFiles(services, name);
  const plan = await files.plan();
  if (await isRevoked({ home: services.paths.home, credential: plan.credential })) {
    services.log.warn({ schedule: name }, 'A schedule is removed, since its credential has been revoked.');
    await unschedule(services, name);
    return undefined;
  }
  return storeRun(services, runIdOf(sha256(`${services.machine} ${occasion}`).slice(0, 17)), {
    plan,
    secrets: await files.secrets(),
    label: name,
    key: null,
    schedule: name,
    fingerprint: sha256(`${services.machine} ${name}`),
    attachesTo: 'unfinished',
  });
}
