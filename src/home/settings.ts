import { homedir } from 'node:os';
import { join } from 'node:path';
import { SurfError } from '../base/errors.ts';
import { askDefaults, isAskDefault } from './ask-defaults.ts';
import {
  absolute,
  address,
  amount,
  count,
  flag,
  path,
  port,
  program,
  secret,
  secretAddress,
  word,
  type Setting,
} from './setting-types.ts';
import { modelSettings } from './model-settings.ts';
import { readConfigFile } from './read-config.ts';
import { remoteSettings } from './remote-settings.ts';
import { isSharedWithUser, socketGroupSettings } from './socket-group.ts';
import type { Identity } from '../contract/protocol.ts';

const table = {
  ...askDefaults,
  socket: {
    variable: 'SURF_SOCKET',
    scope: 'engine',
    meaning: "The daemon's socket",
    unset: '`/tmp/surf.sock` for the default home, else inside the home',
    ...path,
  },
  ...socketGroupSettings,
  redisUrl: {
    variable: 'SURF_REDIS_URL',
    scope: 'fixed',
    meaning: 'An external Redis',
    unset: 'a private one',
    ...address(/^rediss?:\/\/./, 'a redis:// or rediss:// address'),
  },
  cdpUrl: {
    variable: 'SURF_CDP_URL',
    scope: 'fixed',
    meaning: 'A running browser to attach to',
    unset: 'the extension once it has been installed, else a managed Chrome with its own profile',
    ...address(/^(http|ws)s?:\/\/./, 'an address such as http://127.0.0.1:9222'),
  },
  chrome: {
    variable: 'SURF_CHROME',
    scope: 'fixed',
    meaning: "The managed browser's program",
    unset: 'found on the machine',
    ...program,
  },
  profile: {
    variable: 'SURF_PROFILE',
    scope: 'round',
    meaning: 'The profile that rounds use',
    unset: "this machine's only one or, if it has none, the only one on its Redis",
    ...word,
  },
  accountConcurrency: {
    variable: 'SURF_ACCOUNT_CONCURRENCY',
    scope: 'engine',
    meaning: 'Rounds that one account runs at once',
    ...count(3, 1),
  },
  spacingSeconds: {
    variable: 'SURF_ACCOUNT_SPACING_SECONDS',
    scope: 'engine',
    meaning: "The least time between an account's sends",
    ...amount(2),
  },
  hourlyBudget: {
    variable: 'SURF_ACCOUNT_HOURLY_BUDGET',
    scope: 'engine',
    meaning: 'The most prompts that an account sends in any hour; 0 is no limit',
    ...count(0),
  },
  dailyBudget: {
    variable: 'SURF_ACCOUNT_DAILY_BUDGET',
    scope: 'engine',
    meaning: 'The most prompts that an account sends in any 24 hours; 0 is no limit',
    ...count(0),
  },
  cooldownSeconds: {
    variable: 'SURF_RATE_LIMIT_WAIT_SECONDS',
    alias: 'SURF_WEBGPT_RATE_LIMIT_WAIT_SECONDS',
    scope: 'round',
    meaning: 'How long an account rests after a rate limit',
    ...amount(300),
  },
  rateLimitRetries: {
    variable: 'SURF_RATE_LIMIT_RETRY_ATTEMPTS',
    alias: 'SURF_WEBGPT_RATE_LIMIT_RETRY_ATTEMPTS',
    scope: 'round',
    meaning: 'How many rate limits a round waits out before it fails',
    ...count(1),
  },
  graceSeconds: {
    variable: 'SURF_SENTINEL_GRACE_SECONDS',
    scope: 'round',
    meaning: 'How long to wait on a page that looks finished without proof',
    ...amount(120),
  },
  dashboardPort: {
    variable: 'SURF_DASHBOARD_PORT',
    scope: 'engine',
    meaning: 'The loopback port of the dashboard and the HTTP API; 0 picks a free one',
    ...port,
  },
  apiSilenceSeconds: {
    variable: 'SURF_API_SILENCE_SECONDS',
    scope: 'engine',
    meaning: 'The longest that a reply of `/v1/chat/completions` sends nothing',
    ...amount(240, 0.1),
  },
  desktopNotifications: {
    variable: 'SURF_DESKTOP_NOTIFICATIONS',
    scope: 'engine',
    meaning: 'Show a notification when a round is answered, fails or needs a person',
    ...flag,
    fallback: true as boolean,
  },
  webhookUrl: {
    variable: 'SURF_WEBHOOK_URL',
    scope: 'engine',
    meaning: 'Where to POST when a round ends or needs a person',
    unset: 'no webhook',
    ...secretAddress,
  },
  webhookSecret: {
    variable: 'SURF_WEBHOOK_SECRET',
    scope: 'engine',
    meaning: "The key of the webhook's signature; required with its address",
    unset: 'none',
    ...secret,
  },
  searxngUrl: {
    variable: 'SURF_SEARXNG_URL',
    scope: 'round',
    meaning: 'The SearXNG instance that `web.search` asks; it may be a private address',
    unset: 'none',
    ...address(/^https?:\/\/[^/@]+(\/|$)/, 'an http:// or https:// address with no user or password'),
  },
  uploadSeconds: {
    variable: 'SURF_UPLOAD_TIMEOUT_SECONDS',
    scope: 'round',
    meaning: 'How long the site may take over each attached file',
    ...amount(300, 1),
  },
  pageSeconds: {
    variable: 'SURF_PAGE_TIMEOUT_SECONDS',
    scope: 'engine',
    meaning: 'How long a page may take to load or to answer a call',
    ...amount(30, 1),
  },
  lockSeconds: {
    variable: 'SURF_LOCK_SECONDS',
    scope: 'engine',
    meaning: "How long a worker's lock on a job lasts without renewal",
    ...amount(15, 1),
  },
  freezeSeconds: {
    variable: 'SURF_FREEZE_SECONDS',
    scope: 'engine',
    meaning: 'How long a process may be silent before it counts as frozen',
    ...amount(12, 2),
  },
  reapSeconds: {
    variable: 'SURF_REAP_SECONDS',
    scope: 'engine',
    meaning: "The time between the reaper's runs",
    ...amount(3, 0.1),
  },
  retentionDays: {
    variable: 'SURF_RETENTION_DAYS',
    scope: 'engine',
    meaning: 'Delete a round or run this long after it has ended; 0 keeps it for ever',
    ...amount(0),
  },
  archiveDays: {
    variable: 'SURF_ARCHIVE_AFTER_DAYS',
    scope: 'engine',
    meaning: 'The longest that an ended round or run stays in Redis before it moves to the home',
    ...amount(30),
  },
  warmTabSeconds: {
    variable: 'SURF_WARM_TAB_SECONDS',
    scope: 'engine',
    meaning: "How long a conversation's tab, and one new chat, wait for the next round; 0 keeps none",
    ...amount(180),
  },
  tabIdleHours: {
    variable: 'SURF_TAB_IDLE_HOURS',
    scope: 'engine',
    meaning: 'How long a tab that `--create-tab` opened stays open after its last round',
    ...amount(24),
  },
  reviewerDesktop: {
    variable: 'SURF_KDE_REVIEWER_DESKTOP',
    alias: 'BROWSER_ORACLE_REVIEWER_KDE_DESKTOP',
    scope: 'round',
    meaning: "The KDE desktop, counted from 0, on which a project's new window is put",
    ...count(1),
  },
  browserIdleMinutes: {
    variable: 'SURF_BROWSER_IDLE_MINUTES',
    scope: 'engine',
    meaning: 'How long a managed browser that nothing needs stays open; 0 keeps it open',
    ...amount(10),
  },
  minFreeMegabytes: {
    variable: 'SURF_MIN_FREE_MB',
    scope: 'engine',
    meaning: 'The free disk space below which new rounds are refused',
    ...count(100),
  },
  allowUnsafeRedis: {
    variable: 'SURF_ALLOW_UNSAFE_REDIS',
    scope: 'engine',
    meaning: 'Accept an external Redis that may lose or evict writes',
    ...flag,
  },
  ...modelSettings,
  ...remoteSettings,
} satisfies Record<string, Setting<unknown>>;

export type Settings = { [Name in keyof typeof table]: (typeof table)[Name]['fallback'] };
export const settingTable: Record<keyof Settings, Setting<Settings[keyof Settings]>> = table;

export type Environment = Record<string, string | undefined>;
/** The values that somebody set, as text, by variable name. */
export type GivenSettings = Record<string, string>;

/** The settings without those that belong to one caller, which an engine must not inherit from whoever starts it. */
export const withoutCallerSettings = (given: GivenSettings): GivenSettings =>
  Object.fromEntries(
    Object.entries(given).filter(
      ([name]) => !isAskDefault(name) && !Object.values(modelSettings).some(({ variable }) => variable === name),
    ),
  );

export interface Configuration {
  home: string;
  settings: Settings;
  given: GivenSettings;
  sources: Record<string, 'environment' | 'config.json'>;
  /** SURF_SESSION. It is no setting: an engine must not inherit it from the shell that happened to start it. */
  session?: string;
  /** Set for an MCP server, and for the steps of the runs that it starts. See `Identity`. */
  hidesSecrets?: boolean;
  via?: Identity['via'];
  origin?: Identity['origin'];
  /** Set in the engine, for a workflow's step or an MCP tool: the credential of whoever asked. */
  credential?: Identity['credential'];
  /** Those of `--policy`. */
  policies?: Identity['policies'];
  timeZone?: Identity['timeZone'];
}

export function defaultHome(): string {
  return join(homedir(), '.surf');
}

export function parseSettings(given: GivenSettings): Settings {
  const entries = Object.entries(settingTable).map(([name, { variable, fallback, expected, parse, isSecret }]) => {
    const text = given[variable];
    const value = text === undefined ? fallback : parse(text);
    if (value !== undefined) return [name, value];
    const refused = isSecret ? '' : `, not "${withoutPassword(text ?? '')}"`;
    throw new SurfError('bad_setting', `${variable} must be ${expected}${refused}.`);
  });
  if (given.SURF_WEBHOOK_URL && !given.SURF_WEBHOOK_SECRET)
    throw new SurfError('bad_setting', 'SURF_WEBHOOK_URL needs SURF_WEBHOOK_SECRET, with which deliveries are signed.');
  const settings = Object.fromEntries(entries) as Settings;
  if (settings.isSocketShared && !settings.socketGroup)
    throw new SurfError('bad_setting', 'The socket mode 660 needs a group: --socket-group, or SURF_SOCKET_GROUP.');
  if ((settings.remoteTlsCa || settings.remoteTlsServerName) && settings.remote && !settings.remoteTls)
    throw new SurfError('bad_setting', "A CA and a server name are a proxy's, so they go with --remote-tls.", {
      hint: 'With no proxy, leave them out: the link has its own TLS, and the credential says who the host is.',
    });
  return settings;
}

const homeIn = (environment: Environment): string => absolute(environment.SURF_HOME || defaultHome(), '.');

/** A configuration with default settings, for a command that must work however wrong the real ones are. */
export function homeOnlyConfiguration(): Configuration {
  return { home: homeIn(process.env), settings: parseSettings({}), given: {}, sources: {} };
}

export const savedSettings = (home: string): Promise<Environment> => readConfigFile(home, Object.values(settingTable));

/** The values that are set, and where. The environment overrides what is saved in the home's config.json. */
export function layered(home: string, saved: Environment, environment: Environment) {
  const layers = [
    ['config.json', saved, home],
    ['environment', environment, '.'],
  ] as const;
  const given: GivenSettings = {};
  const sources: Configuration['sources'] = {};
  for (const [source, values, folder] of layers) {
    for (const { variable, alias = variable, anchor } of Object.values(settingTable)) {
      const text = (values[variable] || values[alias])?.trim();
      if (!text) continue;
      given[variable] = anchor?.(text, folder, given) ?? text;
      sources[variable] = source;
    }
  }
  return { given, sources };
}

/** Reads the settings. */
export async function loadConfiguration(environment: Environment = process.env): Promise<Configuration> {
  const home = homeIn(environment);
  const { given, sources } = layered(home, await savedSettings(home), environment);
  const settings = parseSettings(given);
  // Only a socket that the user has named counts, since anyone can make one at the default path.
  if (settings.socket && isSharedWithUser(settings.socket)) settings.remote ??= settings.socket;
  return {
    home,
    settings,
    given,
    sources,
    session: environment.SURF_SESSION?.trim() || undefined,
  };
}

/** A caller's default site, models and efforts. The home's are read anew, so that `config set` needs no restart. */
export async function askDefaultsOf(
  home: string,
  own: GivenSettings = {},
): Promise<Pick<Settings, keyof typeof askDefaults>> {
  const given = Object.entries({ ...layered(home, await savedSettings(home), {}).given, ...own });
  const { provider, models, efforts } = parseSettings(Object.fromEntries(given.filter(([name]) => isAskDefault(name))));
  return { provider, models, efforts };
}

export function withoutPassword(value: string): string {
  return value.replace(/(\/\/[^:/]*:).*@/, '$1***@');
}
