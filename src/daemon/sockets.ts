import type { Socket } from 'node:net';
import { failureOf, SurfError } from '../base/errors.ts';
import { isFarBehind, readLines, writeLine } from '../base/json-lines.ts';
import type { Reply } from '../contract/protocol.ts';

type Answer = (message: unknown, gone: AbortSignal, send: (reply: Reply) => void) => Promise<unknown>;

/** Answers the one request of a connection. `otherProtocol` sees each message first, and returns true if it takes it. */
export function serveRequest(
  socket: Socket,
  answer: Answer,
  otherProtocol?: (message: object, gone: AbortSignal) => boolean,
): void {
  const gone = new AbortController();
  const finish = (reply: Reply): void => {
    writeLine(socket, reply);
    socket.end();
  };
  const send = (reply: Reply): void => {
    if (!isFarBehind(socket)) return writeLine(socket, reply);
    const hint = 'Read it as it comes, or send it to a file.';
    finish({
      error: failureOf(new SurfError('output_unwritable', "The stream's reader fell 16 MB behind.", { hint })),
    });
    gone.abort();
  };
  socket.on('error', () => {});
  socket.on('close', () => gone.abort());
  readLines(socket, (message: object) => {
    if (otherProtocol?.(message, gone.signal)) return;
    answer(message, gone.signal, send).then(
      (result) => finish({ result }),
      (error: unknown) => finish({ error: failureOf(error) }),
    );
  });
}
