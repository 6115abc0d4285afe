import { SurfError } from '../base/errors.ts';
import type { CommandName, InputOf, OutputOf, UpdateOf } from '../contract/index.ts';
import { build, type Reply } from '../contract/protocol.ts';
import { pathsOf, type Paths } from '../home/paths.ts';
import type { Configuration, Given } from '../home/settings.ts';
import { exchange } from './exchange.ts';

const START_TIMEOUT_MS = 30_000;
const COLLECT_TIMEOUT_MS = 3000;
const RETRY_MS = 25;
/** A supervisor needs about this long to take its lock. */
const RESTART_EVERY_MS = 1500;

export interface CallOptions<Name extends CommandName> {
  onUpdate?: (update: UpdateOf<Name>) => void;
  signal?: AbortSignal;
  /** Wait out any outage, and `surf down` too, instead of failing. */
  persist?: boolean;
  /** The result and updates come as text. */
  asText?: boolean;
}

const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

/** Calls the engine, and starts it if it is not running. */
export class Client {
  readonly paths: Paths;
  private readonly warned = new Set<string>();

  constructor(
    readonly configuration: Configuration,
    private readonly onWarning: (warning: string) => void = () => {},
  ) {
    this.paths = pathsOf(configuration);
  }

  async call<Name extends CommandName>(
    command: Name,
    input: InputOf<Name>,
    { onUpdate, signal, persist, asText }: CallOptions<Name> = {},
  ): Promise<OutputOf<Name>> {
    const { given: settings, session, hidesSecrets } = this.configuration;
    const request = { command, input, asText, caller: { build, settings, session, hidesSecrets } };
    let isOnce = false;
    const onNotice = (reply: Reply): void => {
      if ('once' in reply) isOnce = true;
      if ('warning' in reply) this.warn(reply.warning);
      if ('update' in reply) onUpdate?.(reply.update as UpdateOf<Name>);
    };
    let configuration = this.configuration;
    let [wasHeard, wasUpgraded, startedAt] = [false, false, 0];

    for (
      let giveUpAt = Date.now() + START_TIMEOUT_MS;
      Date.now() < giveUpAt || (persist && wasHeard);
      await pause(RETRY_MS)
    ) {
      const ending = await exchange(this.paths.socket, request, onNotice, signal);
      if (ending === 'absent') {
        if (persist && wasHeard && (await import('../home/stop-request.ts')).isStopOrdered(this.paths)) {
          this.warn('The engine has been stopped. This goes on waiting for: surf up');
          await pause(10 * RETRY_MS);
        } else if (Date.now() - startedAt > RESTART_EVERY_MS) {
          startedAt = Date.now();
          (await import('./lifecycle.ts')).startEngine(configuration);
        }
      } else if (ending === 'cut') {
        if (!wasHeard) giveUpAt = Date.now() + START_TIMEOUT_MS;
        wasHeard = true;
        if (isOnce)
          throw new SurfError('outcome_unknown', `The engine stopped during ${command}. The outcome is unknown.`, {
            hint: 'It was not sent again. See whether it took effect before you repeat it.',
          });
      } else if ('result' in ending) {
        return ending.result as OutputOf<Name>;
      } else if (ending.error.code === 'engine_outdated' && !wasUpgraded) {
        wasUpgraded = true;
        this.warn(`${ending.error.message} Restarting it; its rounds go on.`);
        configuration = {
          ...configuration,
          given: { ...(ending.error.details.given as Given), ...configuration.given },
        };
        await (await import('./lifecycle.ts')).stopEngine(this.paths, { isRestart: true });
      } else if (ending.error.code === 'redis_unavailable' && persist) {
        wasHeard = true;
        this.warn(`${ending.error.message} Still waiting.`);
      } else {
        const { code, message, hint, details } = ending.error;
        throw new SurfError(code, message, {
          hint,
          details:
            code === 'engine_outdated'
              ? {}
              : { ...details, ...(code === 'redis_unavailable' && wasHeard && { mayHaveArrived: true }) },
        });
      }
    }
    throw new SurfError('engine_unavailable', `The engine did not answer within ${START_TIMEOUT_MS / 1000} s.`, {
      details: { mayHaveArrived: wasHeard },
    });
  }

  /** For a command that declares its `text`. */
  text<Name extends CommandName>(
    command: Name,
    input: InputOf<Name>,
    options: Pick<CallOptions<Name>, 'signal'> & { onUpdate?: (text: string) => void } = {},
  ): Promise<string> {
    return this.call(command, input, { ...options, asText: true } as CallOptions<Name>) as Promise<never>;
  }

  /** Never fails, since the answer is already in hand. If it is lost, the same prompt attaches for a while longer. */
  async markCollected(id: string): Promise<void> {
    await this.call('collected', { id }, { signal: AbortSignal.timeout(COLLECT_TIMEOUT_MS) }).catch(() => {});
  }

  /** Tells the caller, once. */
  warn(warning: string): void {
    if (!this.warned.has(warning)) this.onWarning(warning);
    this.warned.add(warning);
  }
}
