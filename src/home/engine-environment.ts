import { parseSettings, withoutCallerSettings, type Configuration } from './settings.ts';

const VARIABLE = 'SURF_ENGINE';

/**
 * The environment for the engine's processes. Whoever starts the engine resolves the settings once, so that a restarted
 * process gets the same ones.
 */
export function engineEnvironment({ home, given }: Pick<Configuration, 'home' | 'given'>): NodeJS.ProcessEnv {
  return { ...process.env, [VARIABLE]: JSON.stringify({ home, given: withoutCallerSettings(given) }) };
}

export function engineConfiguration(): Configuration {
  const text = process.env[VARIABLE];
  if (!text) throw new Error('This process is part of the engine. Start it with: surf up');
  const { home, given } = JSON.parse(text) as Configuration;
  return { home, given, settings: parseSettings(given), sources: {} };
}
