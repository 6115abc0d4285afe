import type { Scope } from '../../contract/protocol.ts';
import type { Services } from '../../engine/services.ts';
import type { CommandName, OutputOf } from '../../contract/index.ts';
import type { EngineView } from '../../contract/views/engine.ts';

/** The caller's end of one command. */
export interface Channel {
  /** Aborts when the caller has gone. */
  signal: AbortSignal;
  /** That of the request's token. */
  scope: Scope;
  /** From the `Surf-Session` header. It is what SURF_SESSION is to the command line. */
  session?: string | undefined;
  update?: (update: unknown) => void;
  warn?: (warning: string) => void;
}

/** What the HTTP server is given of the daemon. */
export interface Engine {
  services: Services;
  commandNames: CommandName[];
  execute(command: string, input: unknown, channel: Channel): Promise<unknown>;
}

export function viewEngine(engine: Engine, signal: AbortSignal): Promise<EngineView> {
  return engine.execute('status', {}, { signal, scope: 'read' }) as Promise<EngineView>;
}

export function viewOverview(engine: Engine, signal: AbortSignal): Promise<OutputOf<'overview'>> {
  return engine.execute('overview', {}, { signal, scope: 'read' }) as Promise<OutputOf<'overview'>>;
}
