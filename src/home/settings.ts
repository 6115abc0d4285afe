import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { messageOf, SurfError } from '../contract/errors.ts';

interface Setting<Value> {
  variable: string;
  /** Another spelling of the variable. */
  alias?: string;
  /** `fixed`: a caller may not differ from the engine. `round`: the caller's value travels with its request. */
  scope: 'fixed' | 'engine' | 'round';
  fallback: Value;
  expected: string;
  parse: (text: string) => Value | undefined;
}

type Scope = Setting<unknown>['scope'];

const word = (variable: string, scope: Scope, shape = /./, expected = 'a path'): Setting<string | null> => ({
  variable,
  scope,
  fallback: null,
  expected,
  parse: (text) => (shape.test(text) ? text : undefined),
});

const amount = (
  variable: string,
  scope: Scope,
  fallback: number,
  least = 0,
  shape = /^\d{1,6}(\.\d+)?$/,
): Setting<number> => ({
  variable,
  scope,
  fallback,
  expected: `a ${shape.test('1.5') ? '' : 'whole '}number from ${least} to 999999`,
  parse: (text) => (shape.test(text) && Number(text) >= least ? Number(text) : undefined),
});

const count = (variable: string, scope: Scope, fallback: number, least = 0): Setting<number> =>
  amount(variable, scope, fallback, least, /^\d{1,6}$/);

const switches: Record<string, boolean> = { 1: true, true: true, 0: false, false: false };
const flag = (variable: string): Setting<boolean> => ({
  variable,
  scope: 'engine',
  fallback: false,
  expected: '1 or 0',
  parse: (text) => switches[text.toLowerCase()],
});

const table = {
  socket: word('SURF_SOCKET', 'engine'),
  redisUrl: word('SURF_REDIS_URL', 'fixed', /^rediss?:\/\/./, 'a redis:// or rediss:// address'),
  cdpUrl: word('SURF_CDP_URL', 'fixed', /^(http|ws)s?:\/\/./, 'an address such as http://127.0.0.1:9222'),
  chrome: word('SURF_CHROME', 'fixed'),
  accountConcurrency: count('SURF_ACCOUNT_CONCURRENCY', 'engine', 3, 1),
  spacingSeconds: amount('SURF_ACCOUNT_SPACING_SECONDS', 'engine', 2),
  cooldownSeconds: {
    ...amount('SURF_RATE_LIMIT_WAIT_SECONDS', 'round', 300),
    alias: 'SURF_WEBGPT_RATE_LIMIT_WAIT_SECONDS',
  },
  rateLimitRetries: {
    ...count('SURF_RATE_LIMIT_RETRY_ATTEMPTS', 'round', 1),
    alias: 'SURF_WEBGPT_RATE_LIMIT_RETRY_ATTEMPTS',
  },
  graceSeconds: amount('SURF_SENTINEL_GRACE_SECONDS', 'round', 120),
  pageSeconds: amount('SURF_PAGE_TIMEOUT_SECONDS', 'engine', 30, 1),
  lockSeconds: amount('SURF_LOCK_SECONDS', 'engine', 15, 1),
  freezeSeconds: amount('SURF_FREEZE_SECONDS', 'engine', 12, 2),
  reapSeconds: amount('SURF_REAP_SECONDS', 'engine', 3, 0.1),
  retentionDays: amount('SURF_RETENTION_DAYS', 'engine', 30),
  minFreeMegabytes: count('SURF_MIN_FREE_MB', 'engine', 100),
  allowUnsafeRedis: flag('SURF_ALLOW_UNSAFE_REDIS'),
};

export type Settings = { [Name in keyof typeof table]: (typeof table)[Name]['fallback'] };
export const settingTable: Record<keyof Settings, Setting<Settings[keyof Settings]>> = table;

export type Environment = Record<string, string | undefined>;
/** The values that somebody set, as text, by variable name. */
export type Given = Record<string, string>;

export interface Configuration {
  home: string;
  settings: Settings;
  given: Given;
  sources: Record<string, 'environment' | 'config.json'>;
}

export function defaultHome(): string {
  return join(homedir(), '.surf');
}

async function readConfigFile(file: string): Promise<Environment> {
  if (!existsSync(file)) return {};
  const { decodeText } = await import('./text.ts');
  const refuse = (why: string): SurfError => new SurfError('bad_setting', `${file}: ${why}`);
  let parsed: unknown;
  try {
    parsed = JSON.parse(decodeText(readFileSync(file), 'it').trim() || '{}');
  } catch (error) {
    throw refuse(messageOf(error));
  }
  if (typeof parsed !== 'object' || parsed === null || Array.isArray(parsed)) throw refuse('expected one JSON object.');
  const known = Object.values(settingTable).flatMap(({ variable, alias }) => [variable, alias]);
  const entries = Object.entries(parsed).map(([name, value]): [string, string] => {
    if (!known.includes(name))
      throw refuse(`"${name}" is not a setting. Its keys are the variables' names, such as "SURF_CDP_URL".`);
    if (typeof value === 'object' && value !== null) throw refuse(`${name} must be a single value.`);
    return [name, String(value ?? '')];
  });
  return Object.fromEntries(entries);
}

export function parseSettings(given: Given): Settings {
  const entries = Object.entries(settingTable).map(([name, { variable, fallback, expected, parse }]) => {
    const text = given[variable];
    const value = text === undefined ? fallback : parse(text);
    if (value === undefined)
      throw new SurfError('bad_setting', `${variable} must be ${expected}, not "${withoutPassword(text ?? '')}".`);
    return [name, value];
  });
  return Object.fromEntries(entries) as Settings;
}

/** The environment, then the home's config.json, then the default. */
export async function loadConfiguration(environment: Environment = process.env): Promise<Configuration> {
  const home = resolve(environment.SURF_HOME || defaultHome());
  const layers = [
    ['config.json', await readConfigFile(join(home, 'config.json'))],
    ['environment', environment],
  ] as const;
  const given: Given = {};
  const sources: Configuration['sources'] = {};
  for (const [source, values] of layers) {
    for (const { variable, alias = variable } of Object.values(settingTable)) {
      const text = (values[variable] || values[alias])?.trim();
      if (!text) continue;
      given[variable] = text;
      sources[variable] = source;
    }
  }
  return { home, settings: parseSettings(given), given, sources };
}

export function withoutPassword(value: string): string {
  return value.replace(/(\/\/[^:/]*:).*@/, '$1***@');
}
