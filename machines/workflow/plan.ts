import type { Policy } from './policy.ts';

export type Json = string | number | boolean | null | Json[] | { [name: string]: Json };
export type Fields = Record<string, Json>;

/** The language of a field, which says how a value that is put into it stays data. */
export type Syntax = 'text' | 'js' | 'json' | 'selector' | 'url' | 'form' | 'path' | 'pattern';

export type Test =
  | { value: Json; exists?: boolean; equals?: Json; contains?: Json; matches?: string; above?: Json; below?: Json }
  | { not: Test }
  | { all: Test[] }
  | { any: Test[] };

/** `page`: on a tab. `round`: queued, then awaited. `engine`: any other of the daemon's. `caller`: the command line's. */
export type Route = 'page' | 'round' | 'engine' | 'caller';

export interface Retry {
  times: number;
  delayMs: number;
  factor: number;
}

export interface CommandStep {
  kind: 'command';
  tool: string;
  route: Route;
  args: Fields;
  syntax: Record<string, Syntax>;
  repeatable: boolean;
  retry?: Retry;
  /** The step is a condition: its failure means "no", and its value is not output. */
  isProbe?: boolean;
  /** An action's verdict `failed` or `blocked` fails the step, as in a playbook's write or recorded operation. */
  stopsIfFailed?: boolean;
  /** The fields whose values are never shown, such as a password that the definition spells out. */
  hides?: string[];
}

export type Action =
  | CommandStep
  | { kind: 'sleep'; duration: Json }
  | { kind: 'person'; wants: 'approval' | 'input'; message: string; timeoutMs?: number }
  | { kind: 'set'; values: Fields }
  | { kind: 'fail'; message: string }
  /** Its blocks are `then` and `else`. */
  | { kind: 'if'; test: Test }
  /** Its blocks are `try` and `catch`. */
  | { kind: 'try' }
  | { kind: 'loop'; times?: Json; list?: Json; item?: string; limit: number; collects: boolean }
  | { kind: 'parallel'; limit: number; collects: boolean }
  | { kind: 'call'; args: Fields; defaults: Fields }
  // The next three finish a block's work as steps of their own, so that leaving a block can never fail.
  | { kind: 'until'; test: Test }
  | { kind: 'gather' }
  | { kind: 'output'; value: Json };

export type Node = Action & {
  /** Null for a node that the compiler added. */
  title: string | null;
  /** The blocks inside the node, each a list of indexes into the plan's nodes. */
  blocks: number[][];
  as?: string;
  onError?: 'stop' | 'continue';
};

/** What a field takes. A `negated` one is on unless it is turned off. */
export type FieldKind = 'text' | 'list' | 'toggle' | 'negated' | 'other';

export interface Signature {
  fields: Record<string, FieldKind>;
  positionals: readonly string[];
  /** The fields that name a file or folder to write. */
  outputs?: string[];
}

/** A definition with its sub-workflows taken in, checked and flattened. The first node is the workflow itself. */
export interface Program {
  name: string;
  nodes: Node[];
  /** The signature of each command that a step names. */
  signatures: Record<string, Signature>;
}

/** The format version of a run's record and of its plan. */
export const RUN_VERSION = 2;

/** All that a run starts with, and keeps. */
export interface Plan extends Program {
  version: number;
  /** The run's arguments. A secret is replaced by its stand-in. */
  args: Fields;
  /** Those of `args` that were not given, and so have their default. */
  defaulted?: string[];
  onError: 'stop' | 'continue';
  stepDelayMs: number;
  autoWait: boolean;
  /** The flags that say which tab is meant. */
  target: Fields;
  /** The caller's SURF_SESSION. */
  session?: string;
  /** An agent started it over MCP, so its steps give no HttpOnly cookie's value and reveal nothing. */
  hidesSecrets?: boolean;
  /** An agent started it over MCP, so its steps replace no file that is older than the run. */
  keepsFiles?: boolean;
  askedBy?: string;
  /** The credential of whoever started it. Each step is held to its scope, and none is taken once it is revoked. */
  credential?: { label: string; scope: 'read' | 'rounds' | 'full'; id?: string; folder?: string };
  /** The policies that its caller brought. The home's is read anew at each step. */
  policies?: Policy[];
  /** The caller's folder, from which relative paths start. */
  folder: string;
  /** For a remote caller: the root of the mirror of its files, and its own folder, of which `folder` is the mirror. */
  client?: { root: string; folder: string };
  /** The caller's settings that travel with a round. */
  settings: Record<string, string>;
}

/** Whether a later surf wrote this record or plan. */
export const isNewer = (stored: unknown): boolean => isObject(stored) && Number(stored.version) > RUN_VERSION;

/** The part of a plan that the caller asked for. The rest changes whenever a release adds a flag. */
export function requestedPartOf(plan: Plan): Json {
  const { version: _v, signatures: _s, askedBy: _a, defaulted: _d, credential, ...asked } = plan;
  return { ...asked, ...(credential?.scope !== 'full' && { scope: credential?.scope }) } as unknown as Json;
}

/** Whether a round step is one of surf's own commands. Any other is a compat command. */
export const isOwnVerb = (tool: string): boolean => tool === 'ask' || tool === 'follow';

/** The variable in which a probe leaves its answer for the test that follows. */
export const PROBE = '$probe';

/** The run's argument that holds stdin's text. As a value, the text is never read as a template. */
export const PIPED = 'piped_0';

/** Why a step cannot be taken. */
export class StepFault extends Error {
  constructor(
    readonly code: 'bad_value' | 'limit_exceeded' | 'workflow_failed',
    message: string,
  ) {
    super(message);
  }
}

export const isObject = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
