import { z } from 'zod';
import { essenceOf, type Plan } from '../../../machines/workflow/plan.ts';
import { hasStandIn, revealed, type Secrets } from '../../../machines/workflow/secrets.ts';
import { SurfError } from '../../base/errors.ts';
import { runIdOf } from '../../contract/ids.ts';
import { scheduleView, type ScheduleView } from '../../contract/workflows/views.ts';
import { sha256 } from '../../base/files.ts';
import { RunFiles } from '../../store/run-files.ts';
import { listSchedules, putSchedule, removeSchedule } from '../../store/run-queue.ts';
import type { Call, Handler, Services } from '../../engine/services.ts';
import { storeRun } from '../../engine/workflows/create.ts';

const filesOf = ({ paths }: Services, name: string): RunFiles =>
  new RunFiles(paths, `schedule-${sha256(name).slice(0, 24)}`);

/** BullMQ takes a name with four colons for one of its old format, and refuses it. */
const schedulerName = (given: string): string => given.replaceAll(':', '-');

const identityOf = (plan: Plan, secrets: Secrets): string => JSON.stringify(revealed(essenceOf(plan), secrets));

/** One with the same label is replaced. One that merely has the same workflow is not. */
export async function schedule(
  services: Services,
  {
    cron,
    timezone = Intl.DateTimeFormat().resolvedOptions().timeZone,
    label,
  }: { cron: string; timezone?: string; label?: string },
  plan: Plan,
  secrets: Secrets,
): Promise<ScheduleView> {
  const { store, machine } = services;
  const name = schedulerName(label ?? plan.name);
  const files = filesOf(services, name);
  const find = async () => (await listSchedules(store, machine)).find((one) => one.name === name);
  const there = label === undefined && (await find());
  if (
    there &&
    (there.cron !== cron || identityOf(await files.plan(), await files.secrets()) !== identityOf(plan, secrets))
  )
    throw new SurfError('bad_usage', `There is another schedule named "${name}".`, {
      hint: `Name this one with --label, or replace that one: --label "${name}"`,
    });
  await files.create(plan, secrets);
  await putSchedule(store, machine, { name, workflow: plan.name, cron, timezone });
  return (await find())!;
}

/** One run for each `occasion`, however often this is called, and none while the last is unfinished. */
export async function startScheduled(services: Services, name: string, occasion: string): Promise<void> {
  const files = filesOf(services, name);
  await storeRun(services, runIdOf(sha256(`${services.machine} ${occasion}`).slice(0, 17)), {
    plan: await files.plan(),
    secrets: await files.secrets(),
    label: name,
    key: null,
    schedule: name,
    fingerprint: sha256(`${services.machine} ${name}`),
    defersTo: 'unfinished',
  });
}

export const schedules: Handler<'workflow.schedules'> = async (_, { store, machine }) => ({
  schedules: await listSchedules(store, machine),
});

export const unschedule: Handler<'workflow.unschedule'> = async ({ name: given }, call) => {
  const name = schedulerName(given);
  if (!(await removeSchedule(call.store, call.machine, name)))
    throw new SurfError('unknown_workflow', `There is no schedule "${name}".`, {
      hint: 'See: surf workflow.schedules',
    });
  await filesOf(call, name).remove();
  return { name };
};

/** A line of a backup. */
export const scheduleLineSchema = z.object({
  schedule: scheduleView.omit({ next_at: true }),
  plan: z.looseObject({}),
});
export type ScheduleLine = z.infer<typeof scheduleLineSchema>;

export async function* scheduleLines(call: Call): AsyncGenerator<ScheduleLine> {
  for (const { next_at: _, ...one } of await listSchedules(call.store, call.machine)) {
    const plan = await filesOf(call, one.name)
      .plan()
      .catch(() => undefined);
    if (plan && !hasStandIn(plan.args)) yield { schedule: one, plan: { ...plan } };
    else
      call.warn(
        `The backup lacks the schedule "${one.name}": ${plan ? 'it needs a secret' : 'its file cannot be read'}.`,
      );
  }
}

/** One of the same name is newer than the backup's, and stays. */
export async function restoreSchedule(
  call: Call,
  { schedule: one, plan }: ScheduleLine,
): Promise<'restored' | 'already_stored'> {
  if ((await listSchedules(call.store, call.machine)).some(({ name }) => name === one.name)) return 'already_stored';
  await schedule(call, { ...one, label: one.name }, plan as unknown as Plan, {});
  call.warn(`The schedule "${one.name}" now fires on this machine. To stop it: surf workflow.unschedule "${one.name}"`);
  return 'restored';
}
