import { setTimeout as sleep } from 'node:timers/promises';
import { SurfError, type Failure } from '../base/errors.ts';
import type { CommandName, InputOf, OutputOf, UpdateOf } from '../contract/index.ts';
import { build, type Reply } from '../contract/protocol.ts';
import { withIds, type IdField } from '../contract/references.ts';
import { policiesOf } from '../home/access/index.ts';
import { isAskDefault } from '../home/ask-defaults.ts';
import { distPath, pathsOf, type Paths } from '../home/paths.ts';
import type { Configuration, GivenSettings } from '../home/settings.ts';
import { requestWithRetry, type Exchange } from './retry.ts';

const START_TIMEOUT_MS = 30_000;
const COLLECT_TIMEOUT_MS = 3000;
/** How often to look for an engine that the user has stopped. */
const STOPPED_POLL_MS = 250;
/** How long to wait before starting another supervisor. One needs about this long to take its lock. */
const RESTART_EVERY_MS = 1500;
/** How often to replace an older engine. A waiting command of the older surf may be quicker to start the next one. */
const MAX_UPGRADES = 5;
/** A wait this long loads the code that restarts the engine, before an upgrade can replace its files. */
const PRELOAD_AFTER_MS = 1000;

export interface CallOptions<Name extends CommandName> {
  onUpdate?: (update: UpdateOf<Name>) => void;
  signal?: AbortSignal;
  /** Wait out any outage, and `surf down` too, instead of failing. A command that may not be repeated still fails. */
  persist?: boolean;
  /** The result and updates come as text. */
  asText?: boolean;
}

/** A call's options, with the time until which to persist, in milliseconds since the epoch. */
type SendOptions<Name extends CommandName> = Omit<CallOptions<Name>, 'persist'> & { persistUntil: number };

/** Calls the engine, and starts it if it is not running. With SURF_REMOTE it calls another machine's, and starts none. */
export class Client {
  readonly paths: Paths;
  private readonly warned = new Set<string>();

  constructor(
    readonly configuration: Configuration,
    private readonly onWarning: (warning: string) => void = () => {},
    /** For a part of the engine, which waits for the daemon rather than start or restart anything. */
    readonly isInEngine = false,
  ) {
    this.paths = pathsOf(configuration);
  }

  get isRemote(): boolean {
    return this.configuration.settings.remote !== null;
  }

  call<Name extends CommandName>(
    command: Name,
    input: InputOf<Name>,
    { persist, ...options }: CallOptions<Name> = {},
  ): Promise<OutputOf<Name>> {
    return this.route(command, input, { ...options, persistUntil: persist ? Infinity : 0 });
  }

  private async route<Name extends CommandName>(
    command: Name,
    input: InputOf<Name>,
    options: SendOptions<Name>,
  ): Promise<OutputOf<Name>> {
    if (!this.isRemote) return this.send(command, input, options);
    const call = { client: this, command, input: input as never, options };
    return (await import('./remote/call.ts')).callRemotely(call) as Promise<never>;
  }

  /** Sends a request as it is, to this machine's engine or else through `remote`, and again where that is safe. */
  async send<Name extends CommandName>(
    command: Name,
    input: InputOf<Name>,
    { onUpdate, signal, persistUntil, asText }: SendOptions<Name>,
    remote?: Exchange,
  ): Promise<OutputOf<Name>> {
    const { given, sources, session, hidesSecrets, via, timeZone, credential: actsFor } = this.configuration;
    // The daemon reads its home's defaults for each request, and a client that lives long must not override them.
    const isKnownThere = (name: string): boolean => !remote && isAskDefault(name) && sources[name] === 'config.json';
    const settings = Object.fromEntries(Object.entries(given).filter(([name]) => !isKnownThere(name)));
    // A remote host does not see this home's policy.
    const policies = remote ? await policiesOf(this.configuration) : this.configuration.policies;
    const origin = await this.origin();
    const caller = {
      build,
      dist: distPath(''),
      settings,
      session,
      origin,
      hidesSecrets,
      via,
      timeZone,
      policies,
      actsFor,
    };
    const request = { command, input, asText, caller };
    let configuration = this.configuration;
    let [isOnce, upgrades, startedAt] = [false, 0, 0];
    /** When the request first reached a daemon, from which time it may have taken effect. */
    let arrivedAt: number | undefined;
    const persists = (): boolean => Date.now() < persistUntil;
    const waitsOn = (): boolean => persists() && arrivedAt !== undefined;
    const giveUp = (): never => {
      throw new SurfError('engine_unavailable', `The engine did not answer within ${START_TIMEOUT_MS / 1000} s.`, {
        details: { mayHaveArrived: arrivedAt !== undefined },
      });
    };

    if (persists() && !remote)
      setTimeout(() => void import('./lifecycle.ts').catch(() => {}), PRELOAD_AFTER_MS).unref();

    const onNotice = (reply: Reply): void => {
      if ('once' in reply) isOnce = true;
      if ('warning' in reply) this.warn(reply.warning);
      if ('update' in reply) onUpdate?.(reply.update as UpdateOf<Name>);
    };
    const onAbsent = async (): Promise<void> => {
      if (this.isInEngine) return;
      if (waitsOn() && (await import('./lifecycle.ts')).isStopRequested(this.paths)) {
        this.warn('The engine has been stopped. This goes on waiting for: surf up');
        await sleep(STOPPED_POLL_MS);
      } else if (Date.now() - startedAt > RESTART_EVERY_MS) {
        startedAt = Date.now();
        (await import('./lifecycle.ts')).startEngine(configuration);
      }
    };
    const onCut = (): void => {
      arrivedAt ??= Date.now();
      if (isOnce)
        throw new SurfError('outcome_unknown', `The engine stopped during ${command}. The outcome is unknown.`, {
          hint: 'It was not sent again. See whether it took effect before you repeat it.',
        });
      if (!persists() && Date.now() - arrivedAt > START_TIMEOUT_MS) giveUp();
    };
    const onFailure = async ({ code, message, hint, details }: Failure): Promise<void> => {
      if (code === 'engine_outdated' && upgrades < MAX_UPGRADES && !this.isInEngine && !remote) {
        upgrades++;
        this.warn(`${message} Restarting it; its rounds go on.`);
        configuration = { ...configuration, given: { ...(details.given as GivenSettings), ...configuration.given } };
        await (await import('./lifecycle.ts')).stopEngine(this.paths, { isRestart: true });
      } else if (code === 'redis_unavailable' && persists() && !isOnce) {
        arrivedAt ??= Date.now();
        this.warn(`${message} Still waiting.`);
      } else {
        const doubt = code === 'redis_unavailable' && arrivedAt !== undefined && { mayHaveArrived: true };
        throw new SurfError(code, message, {
          hint,
          details: code === 'engine_outdated' ? {} : { ...details, ...doubt },
        });
      }
    };
    return (await requestWithRetry(remote ?? this.paths, request, {
      timeoutMs: this.isInEngine ? Infinity : START_TIMEOUT_MS,
      signal,
      onNotice,
      onAbsent,
      onTimeout: () => waitsOn() || giveUp(),
      onCut,
      onFailure,
    })) as OutputOf<Name>;
  }

  /** An input with ids in place of `last`, prefixes and addresses. An outage is waited out for `waitMs`. */
  withIds<Input extends object>(input: Input, fields: IdField[], signal?: AbortSignal, waitMs = 0): Promise<Input> {
    const persistUntil = Date.now() + waitMs;
    return withIds(input, fields, (reference) => this.route('resolve', reference, { signal, persistUntil }));
  }

  /** This caller's folder. Several machines may share a remote credential, so each names itself too. */
  private async origin(): Promise<string | undefined> {
    if (this.isInEngine || this.configuration.origin) return this.configuration.origin;
    return this.isRemote ? `${(await import('node:os')).hostname()}:${process.cwd()}` : process.cwd();
  }

  /** For a command that declares its `text`. */
  text<Name extends CommandName>(
    command: Name,
    input: InputOf<Name>,
    options: Pick<CallOptions<Name>, 'signal'> & { onUpdate?: (text: string) => void } = {},
  ): Promise<string> {
    return this.call(command, input, { ...options, asText: true } as CallOptions<Name>) as Promise<never>;
  }

  /**
   * The last stage of asking: notes that the answer has reached its reader, so that the same prompt starts a new
   * round. It never fails: if the note is lost, the same prompt only attaches to this round for a while longer.
   */
  async markCollected(id: string): Promise<void> {
    await this.call('collected', { id }, { signal: AbortSignal.timeout(COLLECT_TIMEOUT_MS) }).catch(() => {});
  }

  /** Passes each distinct warning to the caller once. */
  warn(warning: string): void {
    if (!this.warned.has(warning)) this.onWarning(warning);
    this.warned.add(warning);
  }
}
