import type { Services } from '../engine/services.ts';
import { SurfError } from '../base/errors.ts';
import { build, isNewer, type Caller } from '../contract/protocol.ts';
import { isLimited } from '../home/access/scope.ts';
import { isAskDefault } from '../home/ask-defaults.ts';
import { hasEngineFiles } from '../home/paths.ts';
import { parseSettings, settingTable, withoutPassword, type Settings } from '../home/settings.ts';

/** The settings that any scope may bring: a round's profile, site, model, effort, times and counts, but no address. */
const harmless = Object.values(settingTable).flatMap(({ variable, scope, fallback }) =>
  isAskDefault(variable) ||
  (scope === 'round' && (typeof fallback === 'number' || variable === settingTable.profile.variable))
    ? variable
    : [],
);

/** A caller with its credential, and only the settings that its scope may bring. A proven credential comes first. */
export function identify<Stated extends Caller>({ actsFor, ...caller }: Stated, warn: (warning: string) => void) {
  const credential = caller.credential ?? actsFor;
  if (!isLimited(credential)) return { ...caller, credential };
  const settings = Object.entries(caller.settings).filter(([variable]) => {
    // A part of the engine states the engine's own settings.
    if (!harmless.includes(variable) && caller.credential) warn(`${variable} is ignored: it needs the scope full.`);
    return harmless.includes(variable);
  });
  return { ...caller, credential, settings: Object.fromEntries(settings) };
}

/** The settings for one call. Only what the caller set itself is compared, so that any plain shell can collect a round. */
export function settingsFor(caller: Caller, engine: Services, warn: (warning: string) => void): Settings {
  const wanted = parseSettings({ ...engine.given, ...caller.settings });
  const perRound: Partial<Record<keyof Settings, unknown>> = {};
  for (const [key, { variable, scope }] of Object.entries(settingTable)) {
    const name = key as keyof Settings;
    if (wanted[name] === engine.settings[name] || name === 'socket' || scope === 'caller' || scope === 'client')
      continue;
    const [theirs, ours] = [wanted, engine.settings].map((settings) =>
      withoutPassword(String(settings[name] ?? 'unset')),
    );
    const difference = `${variable} is ${theirs} here, but the running engine has it ${ours === 'unset' ? ours : `as ${ours}`}.`;
    if (scope === 'fixed') throw new SurfError('settings_conflict', difference);
    if (scope === 'round') perRound[name] = wanted[name];
    else warn(`${difference} Yours applies after: surf down`);
  }
  return { ...engine.settings, ...perRound } as Settings;
}

/** Why the caller's copy of surf should run the engine instead of this one, if it should. */
function reasonToRestart({ build: theirs, dist }: Caller): string | undefined {
  if (isNewer(theirs, build))
    return theirs.version === build.version
      ? 'The engine is an older build than this command.'
      : `The engine (${build.version}) is older than this command (${theirs.version}).`;
  const isReinstalled = theirs.version === build.version && !hasEngineFiles() && !!dist && hasEngineFiles(dist);
  return isReinstalled ? "The engine's files have been deleted." : undefined;
}

/** Refuses a caller that has a better copy of surf. It then restarts the engine, with the settings in the error's details. */
export function assertNotOutdated(caller: Caller, { given }: Services): void {
  const reason = !isLimited(caller.credential) && reasonToRestart(caller);
  if (reason) throw new SurfError('engine_outdated', reason, { details: { given } });
}
