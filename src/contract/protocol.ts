import { compareVersions } from '../base/versions.ts';
import type { Failure } from '../base/errors.ts';
import type { Policy } from './policy.ts';

/** The package's version, and when it was built. The build fills it in. */
declare const SURF_BUILD: Build;

export interface Build {
  version: string;
  builtAt: number;
}

export const build: Build = typeof SURF_BUILD === 'undefined' ? { version: '0.0.0', builtAt: 0 } : SURF_BUILD;

export const isNewer = (one: Build, other: Build): boolean =>
  (compareVersions(one.version, other.version) || one.builtAt - other.builtAt) > 0;

/** The interfaces through which a command reaches the daemon. `client` is the typed client, or any other on the socket. */
export const interfaces = ['cli', 'mcp', 'http', 'client', 'workflow', 'surf-cli'] as const;

/** How much a credential allows, from the least. Only `full` reaches the engine's files, cookies or scripts. */
export const scopes = ['read', 'rounds', 'full'] as const;
export type Scope = (typeof scopes)[number];

export const covers = (held: Scope, needed: Scope): boolean => scopes.indexOf(held) >= scopes.indexOf(needed);

/** How the id of an HTTP token's credential starts. */
export const HTTP_ID_PREFIX = 'http:';

export interface Credential {
  label: string;
  scope: Scope;
  /** What a later credential with its label does not share, and by which it is known to be revoked. */
  id?: string;
  /** Where its uploaded files and its outputs lie on the engine's machine. Any scope may name a path in it. */
  folder?: string;
}

/** Who asks for a command. The daemon's middleware and every handler are given it. */
export interface Identity {
  /** A caller on the socket states this itself. Only the user can open the socket, so nothing is proven there. */
  via: (typeof interfaces)[number];
  /** The caller's SURF_SESSION. */
  session?: string;
  /** What tells a caller with no session from others, for `last`: its folder, or its MCP session. A step's is its run. */
  origin?: string;
  /** The settings that the caller set itself, by variable name. Only a caller on surf's own protocol has any. */
  settings?: Record<string, string>;
  /** The time zone of a caller that prints to a terminal, in which a command's text gives its times. */
  timeZone?: string;
  /** The input holds a secret, so neither `activity` nor a session may keep any of it. */
  hasSecretInput?: boolean;
  /** An action waits for the site's answer to each write that it sets off, as a playbook's must. */
  awaitsWrites?: boolean;
  /** The caller is an agent over MCP: it gets no HttpOnly cookie's value, and `reveal` is refused. */
  hidesSecrets?: boolean;
  /** The credential that a remote or HTTP caller has proven. A caller on the user's own socket has none. */
  credential?: Credential;
  /** The policies that the caller brings. The home's applies as well, so these can only narrow it. */
  policies?: Policy[];
}

/** Who asked, as activity, rounds and runs say it: the credential's label, or else the interface. */
export const askerOf = ({ via, credential }: Pick<Identity, 'via' | 'credential'>): string =>
  credential ? `${credential.label} (${via})` : via;

/** Whether what `askerOf` gave names this interface. */
export const wasAskedVia = (asker: string | undefined, via: Identity['via']): boolean =>
  asker === via || !!asker?.endsWith(` (${via})`);

/** What a request on the socket says of its sender. */
export interface Caller extends Partial<Identity> {
  /** For a workflow's step or an MCP tool in the engine: the credential of whoever asked. Only the user's socket takes it. */
  actsFor?: Credential;
  build: Build;
  /** The `dist` folder of the caller's copy of surf. */
  dist?: string;
  settings: Record<string, string>;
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
