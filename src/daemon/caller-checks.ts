import type { Services } from '../engine/services.ts';
import { SurfError } from '../base/errors.ts';
import { build, isNewer, type Caller } from '../contract/protocol.ts';
import { hasEngineFiles } from '../home/paths.ts';
import { parseSettings, settingTable, withoutPassword, type Settings } from '../home/settings.ts';

/** The settings for one call. Only what the caller set itself is compared, so that any plain shell can collect a round. */
export function settingsFor(caller: Caller, engine: Services, warn: (warning: string) => void): Settings {
  const wanted = parseSettings({ ...engine.given, ...caller.settings });
  const perRound: Partial<Record<keyof Settings, unknown>> = {};
  for (const [key, { variable, scope }] of Object.entries(settingTable)) {
    const name = key as keyof Settings;
    if (wanted[name] === engine.settings[name] || name === 'socket' || scope === 'caller') continue;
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
  const reason = reasonToRestart(caller);
  if (reason) throw new SurfError('engine_outdated', reason, { details: { given } });
}
