import { existsSync } from 'node:fs';
import { accountOf } from '../../machines/round/state.ts';
import { DAY_MS, iso } from '../base/time.ts';
import type { Hub } from '../browser/hub/hub.ts';
import type { OutputOf } from '../contract/index.ts';
import type { ProfileView } from '../contract/views/engine.ts';
import { build } from '../contract/protocol.ts';
import { ProcessFile } from '../home/processes.ts';
import { localProfileNames } from '../home/profiles.ts';
import { providerNames } from '../providers/index.ts';
import { readMachines, writePresence, type Machine } from '../store/machines.ts';
import { publish } from '../store/event-bus.ts';
import type { Services } from './services.ts';

export const PRESENCE_EVERY_MS = 3000;

export const accountsOf = (profile: string): string[] =>
  providerNames().map((provider) => accountOf({ request: { profile, provider } }));

/** Tells the other machines on this Redis that this one is running, and which profiles it has. */
export function renewPresence(services: Services, hub: Hub): Promise<void> {
  const { store, settings, paths, machine } = services;
  const profiles = localProfileNames(services).map((name) => {
    const { profile, trouble } = hub.browserOf(name);
    // A waiting round shows only this message, and a managed browser's remedy depends on the cause.
    const remedy = profile.kind === 'managed' ? ` ${trouble?.hint}` : '';
    return {
      name,
      kind: profile.kind,
      trouble: trouble ? { code: trouble.code, message: trouble.message + remedy } : null,
    } as const;
  });
  return writePresence(store, {
    name: machine,
    version: build.version,
    goodForMs: settings.redisUrl ? 4 * PRESENCE_EVERY_MS : null,
    draining: existsSync(paths.draining),
    workerPid: ProcessFile.of(paths, 'worker').living()?.pid ?? null,
    retentionMs: settings.retentionDays * DAY_MS || Number.MAX_SAFE_INTEGER,
    hasRetention: settings.retentionDays > 0,
    limits: { slots: settings.accountConcurrency, hour: settings.hourlyBudget, day: settings.dailyBudget },
    profiles,
  });
}

/** Renews the presence, and wakes admission and the waiting callers so that they see the change at once. */
export async function announcePresence(services: Services, hub: Hub): Promise<void> {
  await renewPresence(services, hub);
  const accounts = localProfileNames(services).flatMap(accountsOf);
  await Promise.all(accounts.map((account) => publish(services.store, { kind: 'account', account })));
}

/** Why a profile takes no rounds, whatever the site says. */
export function profileTroubleOf(profile: string, machine: Machine | undefined): ProfileView['trouble'] {
  if (!machine) return { code: 'profile_offline', message: `No machine on this Redis has the profile ${profile}.` };
  if (!machine.online) {
    const since = iso(machine.seenAt);
    return {
      code: 'profile_offline',
      message: `The profile ${profile} is on ${machine.name}, which was last seen at ${since}. Start it there: surf up`,
    };
  }
  if (machine.draining)
    return { code: 'draining', message: `${machine.name} is draining. To go on, run there: surf up` };
  return machine.profiles.find(({ name }) => name === profile)?.trouble ?? null;
}

export async function viewFleet({ store, machine: self, paths }: Services): Promise<OutputOf<'profiles'>> {
  const machines = await readMachines(store);
  return {
    profiles: machines.flatMap((machine) =>
      machine.profiles.map(({ name, kind }) => ({
        name,
        machine: machine.name,
        local: machine.name === self,
        kind,
        online: machine.online,
        trouble: profileTroubleOf(name, machine),
      })),
    ),
    machines: machines.map(({ name, online, draining, version, seenAt, workerPid }) => {
      const local = name === self;
      const pid = local ? ProcessFile.of(paths, 'worker').living()?.pid : online && workerPid;
      return {
        name,
        local,
        online,
        draining,
        version,
        seen_at: iso(local ? Date.now() : seenAt),
        workers: pid ? [{ pid }] : [],
      };
    }),
  };
}
