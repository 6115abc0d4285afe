import { connect } from 'node:net';
import { errnoOf, SurfError } from '../base/errors.ts';
import { readLines, writeLine } from '../base/json-lines.ts';
import type { Reply, Request } from '../contract/protocol.ts';
import { assertOwnedByUser } from '../home/paths.ts';

/** `absent`: nobody listens. `cut`: the daemon went away after it may have had the request. */
export type Ending = Extract<Reply, { result: unknown } | { error: unknown }> | 'absent' | 'cut';

export function asSandboxed(error: unknown, path: string): unknown {
  const isDenied = ['EACCES', 'EPERM', 'EROFS'].includes(errnoOf(error) ?? '');
  return isDenied ? new SurfError('sandboxed', `Access to ${path} is denied.`, { details: { path } }) : error;
}

/** One request to the daemon, and its replies. */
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
