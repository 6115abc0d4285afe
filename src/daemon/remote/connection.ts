import type { Socket } from 'node:net';
import type { TLSSocket } from 'node:tls';
import { z } from 'zod';
import { failure, type Failure } from '../../base/errors.ts';
import { readLines, writeLine } from '../../base/json-lines.ts';
import {
  MAX_FRAME_CHARS,
  PING_MS,
  REMOTE_VERSION,
  requestTooLarge,
  type HostFrame,
} from '../../contract/remote-protocol.ts';
import { findClient, listClients, stagingFolderOf, type RemoteClient } from '../../home/remote-clients.ts';
import type { Daemon } from '../execute.ts';
import { answerRemoteCall, callSchema, isOnce } from './answer.ts';
import { Session, type StartCall } from './session.ts';

const MAX_CONNECTIONS = 128;
const MAX_CONNECTIONS_PER_CLIENT = 64;
/** A connection on which nothing has come for this many pings is closed. Its client may resume on another. */
const MAX_SILENT_PINGS = 15;
/** How long a refused client gets to read why. */
const LINGER_MS = 2000;

const frameSchema = z.union([z.object({ ping: z.literal(true) }), z.object({ end: z.literal(true) }), callSchema]);

const connections = new Map<Socket, RemoteClient>();

const notAuthorized = (): Failure =>
  failure('credential_refused', 'The host does not take this credential: it has been revoked, or was never its own.');

function refuse(socket: Socket, refused: Failure): void {
  writeLine(socket, { refused } satisfies HostFrame);
  // What still comes is read and dropped, since closing with unread data would discard the refusal on its way.
  socket.removeAllListeners('data').resume().end();
  setTimeout(() => socket.destroy(), LINGER_MS);
}

function serve(socket: Socket, client: RemoteClient, daemon: Daemon, isAuthorized: () => boolean): void {
  const { paths } = daemon;
  const { label, scope } = client;
  const send = (frame: HostFrame): void => writeLine(socket, frame);
  let session = new Session(client.id, socket);
  let silentPings = 0;

  function isStillAuthorized(): boolean {
    if (socket.writableEnded) return false;
    if (isAuthorized()) return true;
    Session.endAllOf(client.id);
    refuse(socket, notAuthorized());
    return false;
  }

  function receive(message: unknown): void {
    if (!isStillAuthorized()) return;
    const frame = frameSchema.safeParse(message).data;
    if (!frame) return refuse(socket, failure('bad_usage', 'The host got something that is not a call.'));
    if ('ping' in frame) return;
    if ('end' in frame) return session.endCall();
    const known = Session.find(frame.session, client.id);
    if (known && known !== session) {
      session.end();
      (session = known).attach(socket);
    }
    const start: StartCall = (signal, notify) => answerRemoteCall(frame, client, daemon, signal, notify);
    if (known?.take(frame, start)) return;
    if (isOnce(frame.request)) send({ notice: { once: true }, index: frame.seen });
    send({ forgotten: true });
  }

  const pinger = setInterval(() => {
    if (++silentPings > MAX_SILENT_PINGS) socket.destroy();
    else if (isStillAuthorized()) send({ ping: true });
  }, PING_MS);
  connections.set(socket, client);
  socket.on('close', () => {
    clearInterval(pinger);
    connections.delete(socket);
    session.detach(socket);
  });
  readLines(socket, receive, { maxChars: MAX_FRAME_CHARS, onTooLong: () => refuse(socket, requestTooLarge().failure) });
  socket.on('data', () => (silentPings = 0));
  const staging = stagingFolderOf(paths, client);
  send({ hello: { version: REMOTE_VERSION, session: session.id, label, scope, staging } });
}

/** Serves a connection whose handshake has ended, or refuses it. Returns whether it is served. */
export function serveRemoteClient(socket: TLSSocket, daemon: Daemon): boolean {
  socket.on('error', () => {});
  const fingerprint = socket.getPeerX509Certificate()?.fingerprint256;
  const client = listClients(daemon.paths).find((one) => one.fingerprint === fingerprint);
  const own = [...connections.values()].filter(({ id }) => id === client?.id).length;
  const hasRoom = connections.size < MAX_CONNECTIONS && own < MAX_CONNECTIONS_PER_CLIENT;
  if (client && hasRoom) serve(socket, client, daemon, () => findClient(daemon.paths, client.label)?.id === client.id);
  else if (!client) refuse(socket, notAuthorized());
  else {
    const limits = `${MAX_CONNECTIONS_PER_CLIENT} for a client, and ${MAX_CONNECTIONS} in all`;
    refuse(socket, failure('remote_busy', `The host has as many connections as it takes: ${limits}.`));
  }
  return !!client && hasRoom;
}

/** Serves a member of the socket's group as a remote client, so that the files that it names are its own. */
export function serveGroupMember(socket: Socket, name: string, daemon: Daemon): void {
  const member: RemoteClient = { id: `member-${name}`, label: name, scope: 'full', created_at: '', fingerprint: '' };
  serve(socket.removeAllListeners('data'), member, daemon, () => true);
}
