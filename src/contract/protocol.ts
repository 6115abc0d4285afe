import type { Failure } from '../base/errors.ts';

/** Replaced by the build: the package's version, and when it was built. */
declare const SURF_BUILD: Build;

export interface Build {
  version: string;
  builtAt: number;
}

export const build: Build = typeof SURF_BUILD === 'undefined' ? { version: '0.0.0', builtAt: 0 } : SURF_BUILD;

export function isNewer(one: Build, other: Build): boolean {
  if (one.version === other.version) return one.builtAt > other.builtAt;
  return one.version.localeCompare(other.version, 'en', { numeric: true }) > 0;
}

export interface Caller {
  build: Build;
  /** The settings that the caller set itself, by variable name. */
  settings: Record<string, string>;
  /** Its SURF_SESSION. */
  session?: string;
  /** The input holds a secret, so `activity` must not list the command. */
  unlisted?: boolean;
  /** The caller is an agent over MCP: it gets no HttpOnly cookie's value, and `reveal` is refused. */
  hidesSecrets?: boolean;
}

/** The daemon's socket speaks JSON Lines: one request a connection, any number of notices, then one outcome. */
export interface Request {
  command: string;
  input: unknown;
  caller: Caller;
  /** The result and updates are wanted as the command's text for a person. */
  asText?: boolean;
}

/** `once` comes before a command that must not be sent again, should its outcome be lost. */
export type Reply =
  { once: true } | { warning: string } | { update: unknown } | { result: unknown } | { error: Failure };
