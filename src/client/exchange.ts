import { accessSync, constants } from 'node:fs';
import { connect } from 'node:net';
import { errnoOf, SurfError } from '../base/errors.ts';
import { readLines, writeLine } from '../base/json-lines.ts';
import type { Reply, Request } from '../contract/protocol.ts';
import { assertOwnedByUser, type Paths } from '../home/paths.ts';

/** `absent`: nobody listens. `cut`: the daemon went away after it may have had the request. */
export type Ending = Extract<Reply, { result: unknown } | { error: unknown }> | 'absent' | 'cut';

/** The two sockets of a daemon. */
export type DaemonSockets = Pick<Paths, 'socket' | 'daemonSocket'>;

const PROBE_TIMEOUT_MS = 2000;

export function asSandboxed(error: unknown, path: string): unknown {
  const isDenied = ['EACCES', 'EPERM', 'EROFS'].includes(errnoOf(error) ?? '');
  return isDenied ? new SurfError('sandboxed', `Access to ${path} is denied.`, { details: { path } }) : error;
}

/** One request on a socket, and its replies. */
export function exchange(
  path: string,
  request: Request | { command: string },
  onNotice: (reply: Reply) => void,
  signal?: AbortSignal,
): Promise<Ending> {
  return new Promise<Ending>((resolve, reject) => {
    signal?.throwIfAborted();
    assertOwnedByUser(path);
    let ending: Ending = 'absent';
    const socket = connect(path, () => {
      ending = 'cut';
      writeLine(socket, request);
    });
    const abort = (): void => {
      reject(signal!.reason);
      socket.destroy();
    };
    signal?.addEventListener('abort', abort);
    readLines(socket, (reply: Reply) => ('result' in reply || 'error' in reply ? resolve(reply) : onNotice(reply)));
    socket.on('error', (error) => asSandboxed(error, path) !== error && reject(error));
    socket.on('close', () => {
      signal?.removeEventListener('abort', abort);
      resolve(ending);
    });
  }).catch((error: unknown) => {
    throw asSandboxed(error, path);
  });
}

/** Whether a socket's permissions shut this user out. The daemon's other socket must not be a way round them. */
function isClosedToUser(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return false;
  } catch (error) {
    return errnoOf(error) === 'EACCES';
  }
}

/** Whether a listener is not surf's daemon, which closes a connection without a word on a line that is not JSON. */
async function isOtherProgram(path: string): Promise<boolean> {
  assertOwnedByUser(path);
  return new Promise((resolve) => {
    const socket = connect(path, () => socket.write('?\n')).setTimeout(PROBE_TIMEOUT_MS);
    const found = (): void => {
      resolve(true);
      socket.destroy();
    };
    socket.on('data', found).on('timeout', found);
    socket.on('error', () => {}).on('close', () => resolve(false));
  });
}

/**
 * One request to the daemon, on the home's own socket if that answers. The shared one serves a sandbox that allows only
 * that path, and an earlier release's daemon. Another program that listens there is never sent the request.
 */
export async function exchangeWithDaemon(
  { socket, daemonSocket }: DaemonSockets,
  ...rest: [request: Request | { command: string }, onNotice: (reply: Reply) => void, signal?: AbortSignal]
): Promise<Ending> {
  const ending = isClosedToUser(socket)
    ? 'absent'
    : await exchange(daemonSocket, ...rest).catch((error: unknown) => {
        if (error instanceof SurfError && error.code === 'sandboxed') return 'absent' as const;
        throw error;
      });
  if (ending !== 'absent') return ending;
  const isTaken = await isOtherProgram(socket).catch((error: unknown) => {
    throw asSandboxed(error, socket);
  });
  return isTaken ? 'absent' : exchange(socket, ...rest);
}
