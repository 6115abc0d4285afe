import type { Hub } from '../browser/hub/hub.ts';
import type { Identity, Scope } from '../contract/protocol.ts';
import type { FileFormat } from '../contract/rounds/file-formats.ts';
import type { PrepareRun } from '../contract/workflows/start.ts';
import type { CommandName, EngineCommandName, InputOf, OutputOf, ParsedInputOf, UpdateOf } from '../contract/index.ts';
import type { Logger } from '../home/log.ts';
import type { Paths } from '../home/paths.ts';
import type { GivenSettings, Settings } from '../home/settings.ts';
import type { Store } from '../store/connection.ts';
import type { EventBus } from '../store/event-bus.ts';

/** What the daemon and the worker open once, and share among all their work. */
export interface Services {
  settings: Settings;
  given: GivenSettings;
  paths: Paths;
  /** This home's name in Redis, and that of its browser profile. */
  machine: string;
  log: Logger;
  store: Store;
  eventBus: EventBus;
  /** The renderers of other tools' files, by the name that a request gives. */
  formats: Record<string, FileFormat>;
  /** Reads and checks a workflow, for a caller that has not. */
  prepareRun: PrepareRun;
}

/** One call of a command. */
export interface Call<Update = never> extends Services {
  hub: Hub;
  /** Starts the HTTP server, unless it is running. The address has a token with this scope. */
  dashboardUrl: (scope: Scope) => Promise<string>;
  /** The engine's settings, with those of the caller that travel with a round. */
  settings: Settings;
  caller: Identity;
  /** Tells `activity` which tab the command has come to mean. */
  noteTab?: (tab: { id: number; url: string; title: string }) => void;
  /** It runs within a command that queues a job, as a batch's rows do. `last` means that job, and not its parts. */
  isPartOfJob?: boolean;
  /** Holds a new round back once it is checked, so that a batch can store many with one sync to the disk. */
  beforeStoring?: () => Promise<void>;
  /** Runs another command for the same caller. */
  run: <Name extends CommandName>(
    name: Name,
    input: InputOf<Name>,
    options?: Pick<Call, 'beforeStoring'>,
  ) => Promise<OutputOf<Name>>;
  /** Aborts when the caller has gone. */
  signal: AbortSignal;
  update: (update: Update) => void;
  warn: (warning: string) => void;
}

export type Handler<Name extends CommandName> = (
  input: ParsedInputOf<Name>,
  call: Call<UpdateOf<Name>>,
) => Promise<OutputOf<Name>>;

export type Handlers = { [Name in CommandName]?: Handler<Name> };

/** A handler for each of these commands, except those that run in the caller. */
export type HandlersOf<Commands> = { [Name in keyof Commands & EngineCommandName]: Handler<Name> };
