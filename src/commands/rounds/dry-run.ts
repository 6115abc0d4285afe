import { commandFor } from '../../contract/ids.ts';
import { queueable } from '../../engine/rounds/create.ts';
import { dryRunOf } from '../../engine/rounds/dry-run.ts';
import type { Handler } from '../../engine/services.ts';
import { planFollowUp, planPanelFollowUp } from '../../engine/threads/follow.ts';

const planFollow: Handler<'follow.plan'> = async (given, call) => {
  const asked = await queueable({ ...given, dry_run: false }, call);
  const plans =
    commandFor('follow', asked) === 'panel.follow'
      ? (await planPanelFollowUp(call, asked)).map(([, plan]) => plan)
      : [await planFollowUp(call, asked)];
  return dryRunOf(plans, asked);
};

export const dryRunHandlers = { 'follow.plan': planFollow };
