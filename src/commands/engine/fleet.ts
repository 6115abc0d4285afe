import { writeFileSync } from 'node:fs';
import { SurfError } from '../../base/errors.ts';
import { accountsOf, announcePresence, viewFleet } from '../../engine/fleet.ts';
import type { Handler } from '../../engine/services.ts';
import { waitMsOf } from '../../contract/duration.ts';
import { wakeups } from '../../engine/waiting.ts';
import { localProfileNames } from '../../home/profiles.ts';
import { readAccount } from '../../store/accounts.ts';
import { countBusyRuns } from '../../store/runs.ts';

const profiles: Handler<'profiles'> = (_, call) => viewFleet(call);

const drain: Handler<'drain'> = async ({ timeout, detach }, call) => {
  const { store, paths, machine, hub } = call;
  writeFileSync(paths.draining, '');
  await announcePresence(call, hub);
  let running = 0;
  for await (const _ of wakeups(call, waitMsOf({ wait: true, timeout }), (event) => 'change' in event)) {
    const names = localProfileNames(call).flatMap(accountsOf);
    const accounts = await Promise.all(names.map((account) => readAccount(store, account)));
    running = accounts.reduce((sum, account) => sum + account.running, await countBusyRuns(store, machine));
    if (running === 0 || detach) return { machine, running };
  }
  throw new SurfError('not_finished', `${running} rounds or runs are still running on ${machine}.`, {
    hint: 'It goes on draining. Wait again: surf drain',
  });
};

export const fleetHandlers = { profiles, drain };
