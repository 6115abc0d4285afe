import { setTimeout as sleep } from 'node:timers/promises';
import { withClientPaths } from '../../base/client-paths.ts';
import { errorOf, failureOf, SurfError } from '../../base/errors.ts';
import { pathTable } from '../../contract/path-table.ts';
import type { Reply } from '../../contract/protocol.ts';
import {
  HANDSHAKE_MS,
  MAX_FRAME_CHARS,
  requestTooLarge,
  type CallFrame,
  type Greeting,
  type Outcome,
} from '../../contract/remote-protocol.ts';
import type { Settings } from '../../home/settings.ts';
import { travellingSettings } from '../../home/travelling-settings.ts';
import { Connection } from './connection.ts';

/** How long a host that has answered before may be away. The host keeps a session for twice as long. */
const OUTAGE_MS = 30_000;
const FIRST_PAUSE_MS = 25;
const LONGEST_PAUSE_MS = 1000;
/** How long a connection is kept for the next call. */
const IDLE_MS = 3000;
/** Room in a frame for all but the request. */
const ENVELOPE_CHARS = 8192;
const PASSING = ['remote_unreachable', 'handshake_timeout', 'remote_busy'];

/** A session on the host, with the connection that it is on for now. */
interface Link {
  connection: Connection;
  greeting: Greeting;
  calls: number;
  idleTimer?: NodeJS.Timeout;
}

/** What this process knows of each host. It has a greeting once it has reached the host. */
const hosts = new Map<string, { idle: Set<Link>; greeting?: Greeting }>();

function hostOf({ remote, remoteCredential, remoteTls, remoteTlsCa, remoteTlsServerName }: Settings) {
  const key = JSON.stringify([remote, remoteCredential, remoteTls, remoteTlsCa, remoteTlsServerName]);
  if (!hosts.has(key)) hosts.set(key, { idle: new Set() });
  return hosts.get(key)!;
}

export interface ExchangeOptions extends Pick<CallFrame, 'spaces' | 'temporary'> {
  signal?: AbortSignal;
  /** Until when to wait out an outage of a host that has answered before, in milliseconds since the epoch. */
  persistUntil?: number;
}

/** Opens a connection. A host that has never answered is soon given up, since its address may simply be wrong. */
async function openLink(
  settings: Settings,
  { signal, persistUntil = 0 }: ExchangeOptions,
  warn?: (text: string) => void,
) {
  const host = hostOf(settings);
  const until = Date.now() + (host.greeting ? OUTAGE_MS : HANDSHAKE_MS - LONGEST_PAUSE_MS);
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
    try {
      const [connection, greeting] = await Connection.open(settings, signal);
      host.greeting = greeting;
      return { connection, greeting, calls: 0 } satisfies Link;
    } catch (error) {
      if (signal?.aborted || !PASSING.includes(failureOf(error).code)) throw error;
      if (Date.now() >= until && !(Date.now() < persistUntil && host.greeting)) throw error;
      if (Date.now() >= until) warn?.(`${failureOf(error).message} Still waiting.`);
    }
    await sleep(pauseMs, undefined, { signal });
  }
}

function takeIdleLink(settings: Settings): Link | undefined {
  const { idle } = hostOf(settings);
  for (const link of idle) {
    idle.delete(link);
    clearTimeout(link.idleTimer);
    link.connection.setIdle(false);
    if (link.connection.isOpen) return link;
  }
  return undefined;
}

function keepIdle(settings: Settings, link: Link): void {
  const { idle } = hostOf(settings);
  idle.add(link);
  link.connection.listener = () => link.connection.close();
  link.connection.setIdle(true);
  link.idleTimer = setTimeout(() => {
    idle.delete(link);
    link.connection.close();
  }, IDLE_MS).unref();
}

/** What the host says of this client. */
export async function greetingOf(settings: Settings, options: ExchangeOptions): Promise<Greeting> {
  const link = takeIdleLink(settings) ?? (await openLink(settings, options));
  keepIdle(settings, link);
  return link.greeting;
}

/** Sends a call on a connection, and gives its replies until it ends. Undefined if the connection ends first. */
function sendCall(
  connection: Connection,
  frame: CallFrame,
  onNotice: (reply: Reply) => void,
  signal?: AbortSignal,
): Promise<Outcome | 'forgotten' | undefined> {
  let abort: () => void;
  return new Promise<Outcome | 'forgotten' | undefined>((resolve, reject) => {
    signal?.throwIfAborted();
    abort = () => reject(signal!.reason);
    signal?.addEventListener('abort', abort);
    connection.listener = (reply) => {
      if (!reply) resolve(undefined);
      else if ('refused' in reply) reject(errorOf(reply.refused));
      else if ('forgotten' in reply) resolve('forgotten');
      else if ('result' in reply || 'error' in reply) resolve(reply);
      else if ('notice' in reply) {
        if (reply.index > frame.seen) onNotice({ warning: 'Some updates were lost while the link was down.' });
        frame.seen = reply.index + 1;
        onNotice(reply.notice);
      }
    };
    if (connection.isOpen) connection.send(frame);
    else resolve(undefined);
  }).finally(() => signal?.removeEventListener('abort', abort));
}

/** The error for a call that the host may have had, when the host can no longer be asked about it. */
function lostDuring(command: string, cause: unknown): SurfError {
  const { code, message, hint } = failureOf(cause);
  return pathTable.once.includes(command)
    ? new SurfError('outcome_unknown', `The link was lost during ${command}. The outcome is unknown. ${message}`, {
        hint: 'It was not sent again. See whether it took effect before you repeat it.',
      })
    : new SurfError(code, message, { hint, details: { mayHaveArrived: true } });
}

/**
 * One request to the host, through any number of cuts of the link. `cut` means that the host has lost track of it, as
 * when its daemon has restarted. The replies have the client's own paths in place of the staged ones.
 */
export async function exchangeWithHost(
  settings: Settings,
  request: CallFrame['request'],
  onNotice: (reply: Reply) => void,
  options: ExchangeOptions,
): Promise<Outcome | 'cut'> {
  const { signal, spaces, temporary } = options;
  const isTransfer = request.command.startsWith('transfer.');
  if (!isTransfer && JSON.stringify(request).length > MAX_FRAME_CHARS - ENVELOPE_CHARS) throw requestTooLarge();
  const warn = (warning: string): void => onNotice({ warning });
  const link: Link = takeIdleLink(settings) ?? (await openLink(settings, options, warn));
  const { session, staging } = link.greeting;
  const caller = { ...request.caller, dist: undefined, settings: travellingSettings(request.caller.settings) };
  const frame: CallFrame = {
    session,
    number: ++link.calls,
    seen: 0,
    request: { ...request, caller },
    spaces,
    temporary,
  };
  const restored = <Value>(value: Value): Value =>
    isTransfer ? value : JSON.parse(withClientPaths(JSON.stringify(value), staging, process.platform === 'win32'));
  let isReusable = false;
  try {
    for (let lastCutAt = 0; ; lastCutAt = Date.now()) {
      const outcome = await sendCall(link.connection, frame, (reply) => onNotice(restored(reply)), signal);
      if (outcome === 'forgotten') return 'cut';
      isReusable = outcome !== undefined;
      if (outcome) return restored(outcome);
      if (Date.now() - lastCutAt < LONGEST_PAUSE_MS) await sleep(FIRST_PAUSE_MS, undefined, { signal });
      link.connection = await openLink(settings, options, warn).then(
        ({ connection }) => connection,
        (error: unknown) => Promise.reject(signal?.aborted ? error : lostDuring(request.command, error)),
      );
    }
  } finally {
    link.connection.send({ end: true });
    if (isReusable) keepIdle(settings, link);
    else link.connection.close();
  }
}
