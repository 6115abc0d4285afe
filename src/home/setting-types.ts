import { homedir } from 'node:os';
import { resolve } from 'node:path';

/** A setting that prints as stars, so that no message, log or listing can give it away by accident. */
export class Secret {
  private static readonly known = new Map<string, Secret>();
  readonly reveal: () => string;

  private constructor(text: string) {
    this.reveal = () => text;
  }

  /** The same text gives the same object, so that secrets compare as other settings do. */
  static of(text: string): Secret {
    if (!Secret.known.has(text)) Secret.known.set(text, new Secret(text));
    return Secret.known.get(text)!;
  }

  toString(): string {
    return '***';
  }
}

/** A setting's type: its default, and how its text is parsed. */
export interface SettingType<Value> {
  fallback: Value;
  expected: string;
  parse: (text: string) => Value | undefined;
  /** Makes a value mean the same anywhere, as by making a path absolute. `earlier` has the settings read so far. */
  anchor?: (text: string, folder: string, earlier: Record<string, string>) => string;
  /** Whether messages must never quote the value, even an invalid one. */
  isSecret?: boolean;
}

export interface Setting<Value> extends SettingType<Value> {
  variable: string;
  /** Another spelling of the variable. */
  alias?: string;
  /**
   * `fixed`: a caller may not differ from the engine. `round`: the caller's value travels with its request. `caller`:
   * it travels too, and the engine has no value of its own. `client`: it says how to reach a remote engine.
   */
  scope: 'fixed' | 'engine' | 'round' | 'caller' | 'client';
  meaning: string;
  /** What happens without a value, where there is no default to show. */
  unset?: string;
}

/** Resolves a path, with `~` as the user's home: no shell expands it in config.json or in an agent's variables. */
export const absolute = (path: string, folder: string): string => resolve(folder, path.replace(/^~(?=\/|$)/, homedir));

export const path: SettingType<string | null> = {
  fallback: null,
  expected: 'a path',
  parse: (text) => text,
  anchor: absolute,
};

export const word: SettingType<string | null> = { fallback: null, expected: 'a name', parse: (text) => text };

/** A program: a path, or a bare name that is looked for on PATH. */
export const program: SettingType<string | null> = {
  ...path,
  anchor: (text, folder) => (text.includes('/') ? absolute(text, folder) : text),
};

export const address = (scheme: RegExp, expected: string): SettingType<string | null> => ({
  fallback: null,
  expected,
  parse: (text) => (scheme.test(text) && URL.canParse(text) ? text : undefined),
});

export const amount = (fallback: number, least = 0, shape = /^\d{1,6}(\.\d+)?$/): SettingType<number> => ({
  fallback,
  expected: `a ${shape.test('1.5') ? '' : 'whole '}number from ${least} to 999999`,
  parse: (text) => (shape.test(text) && Number(text) >= least ? Number(text) : undefined),
});

export const count = (fallback: number, least = 0): SettingType<number> => amount(fallback, least, /^\d{1,6}$/);

export const port: SettingType<number> = {
  fallback: 0,
  expected: 'a port from 0 to 65535',
  parse: (text) => (/^\d+$/.test(text) && Number(text) <= 65_535 ? Number(text) : undefined),
};

/** The parts of `HOST:PORT` or `[IPV6]:PORT`. Undefined if it is neither. */
export function endpointOf(text: string): { host: string; port: number } | undefined {
  const [, inBrackets, name, digits] = /^(?:\[([\da-f:.]+(?:%[\w.-]+)?)\]|([\w.-]+)):(\d{1,5})$/i.exec(text) ?? [];
  return digits && Number(digits) <= 65_535 ? { host: inBrackets ?? name!, port: Number(digits) } : undefined;
}

export const endpoint: SettingType<string | null> = {
  fallback: null,
  expected: 'HOST:PORT, such as 100.101.102.103:4321 or [::1]:4321',
  parse: (text) => endpointOf(text) && text,
};

export const secret: SettingType<Secret | null> = {
  fallback: null,
  expected: 'text',
  parse: (text) => Secret.of(text),
  isSecret: true,
};

/** A URL that is kept secret, since many receivers put a key in the path. `fetch` takes no user or password. */
export const secretAddress: SettingType<Secret | null> = {
  ...secret,
  expected: 'an http:// or https:// address with no user or password',
  parse: (text) => (/^https?:\/\/[^/@]+(\/|$)/.test(text) && URL.canParse(text) ? Secret.of(text) : undefined),
};

const switches = new Map(Object.entries({ 1: true, true: true, 0: false, false: false }));
export const flag: SettingType<boolean> = {
  fallback: false,
  expected: '1 or 0',
  parse: (text) => switches.get(text.toLowerCase()),
};
