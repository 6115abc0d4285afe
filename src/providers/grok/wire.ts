import type { Site } from '../site.ts';
import type { Parser } from '../wire/types.ts';
import { pathOf } from '../wire/values.ts';
import { readRestSend, RestHistory, RestParser, SEND_PATH } from './rest.ts';
import { readSocketSend, SocketHistory, SocketParser } from './socket.ts';

function parseStored(isOurPrompt: (prompt: string) => boolean): Parser {
  const [rest, socket] = [new RestHistory(isOurPrompt), new SocketHistory(isOurPrompt)];
  return {
    open: (source) => (source.via === 'http' ? rest.open(pathOf(source)) : { write: (frame) => socket.take(frame) }),
    read: () => rest.read() ?? socket.read() ?? { status: 'waiting' },
  };
}

export const wire: Site['wire'] = {
  sendPath: SEND_PATH.source,
  readSend: (outgoing) =>
    outgoing.via === 'socket' ? readSocketSend(outgoing.body) : readRestSend(pathOf(outgoing), outgoing.body),
  parseReply: (_send, { via }) => (via === 'socket' ? new SocketParser() : new RestParser()),
  parseStored,
};
