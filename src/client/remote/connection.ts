import { readFileSync } from 'node:fs';
import { createConnection, isIP, type Socket } from 'node:net';
import { userInfo } from 'node:os';
import { connect, type TLSSocket } from 'node:tls';
import { causeOf, errnoOf, errorOf, messageOf, SurfError } from '../../base/errors.ts';
import { readLines, writeLine } from '../../base/json-lines.ts';
import {
  HANDSHAKE_MS,
  PING_MS,
  REMOTE_VERSION,
  type ClientFrame,
  type Greeting,
  type HostFrame,
} from '../../contract/remote-protocol.ts';
import { endpointOf } from '../../home/setting-types.ts';
import type { Settings } from '../../home/settings.ts';
import { isSharedSocket, isSharedWithUser } from '../../home/socket-group.ts';
import { loadCredential } from './credential.ts';

/** A connection on which nothing has come for this many pings counts as cut. */
const MAX_SILENT_PINGS = 6;

const causes: Record<string, string> = {
  ECONNREFUSED: 'nothing listens there',
  ECONNRESET: 'the connection was closed',
  ENOTFOUND: 'there is no such host',
  EHOSTUNREACH: 'there is no route to it',
  ENETUNREACH: 'there is no route to it',
  ERR_SSL_WRONG_VERSION_NUMBER: 'what listens there does not speak TLS',
};

const failedTo = ({ remote, remoteTls }: Settings, why: string): string =>
  `Remote endpoint connection failed (${remote}${remoteTls ? ', TLS' : ''}): ${why}.`;

function authoritiesIn(file: string): Buffer {
  try {
    return readFileSync(file);
  } catch (error) {
    throw new SurfError('bad_setting', `SURF_REMOTE_TLS_CA: ${file} cannot be read: ${causeOf(error)}.`);
  }
}

/** The outer layer, to a proxy that ends TLS in front of the host. The proxy sees only the inner layer's bytes. */
function connectToProxy({ remote, remoteTlsCa, remoteTlsServerName }: Settings): TLSSocket {
  const endpoint = endpointOf(remote!)!;
  const servername = remoteTlsServerName ?? (isIP(endpoint.host) ? undefined : endpoint.host);
  const ca = remoteTlsCa ? authoritiesIn(remoteTlsCa) : undefined;
  // The check is asked for outright, since NODE_TLS_REJECT_UNAUTHORIZED could change the default.
  return connect({ ...endpoint, servername, ca, rejectUnauthorized: true });
}

/** A socket that is being connected. `checkPeer` calls back with whether the other end is the host. */
interface Dialled {
  socket: Socket;
  toProxy?: TLSSocket | undefined;
  checkPeer: (done: (isProven: boolean) => void) => void;
}

function dialHost(settings: Settings): Dialled {
  const { secureContext, host } = loadCredential(settings.remoteCredential);
  const toProxy = settings.remoteTls ? connectToProxy(settings) : undefined;
  const socket = connect({
    ...(toProxy ? { socket: toProxy } : endpointOf(settings.remote!)),
    secureContext,
    // TLS proves that the peer has its certificate's key. `checkPeer` compares that certificate with the host's.
    rejectUnauthorized: false,
  });
  const isHost = (): boolean => !!socket.getPeerX509Certificate()?.raw.equals(host.raw);
  return { socket, toProxy, checkPeer: (done) => socket.once('secureConnect', () => done(isHost())) };
}

/** The user's name, or id if the account has no name, as in a container. */
function memberName(): string {
  try {
    return userInfo()
      .username.replaceAll(/^\W|[^\w.-]/g, '_')
      .slice(0, 64);
  } catch {
    return `uid-${process.getuid?.()}`;
  }
}

/** To another user's engine on this machine. The socket's owner and mode stand in for both ends' proofs. */
function dialSharedSocket(path: string): Dialled {
  if (!isSharedWithUser(path)) throw new SurfError('remote_unreachable', `${path} is no longer shared with you.`);
  const socket = createConnection(path, () => writeLine(socket, { member: memberName() }));
  return { socket, checkPeer: (done) => socket.once('connect', () => done(true)) };
}

/** A connection to the host, with both ends proven. */
export class Connection {
  /** Gets each frame but pings, and undefined when the connection has ended. */
  listener: (frame: HostFrame | undefined) => void = () => {};
  private isProven = false;
  private readonly pinger: NodeJS.Timeout;

  private constructor(private readonly sockets: [own: Socket, toProxy?: TLSSocket]) {
    const [socket] = sockets;
    let silentPings = 0;
    this.pinger = setInterval(() => {
      if (++silentPings > MAX_SILENT_PINGS) this.close();
      else if (this.isProven) this.send({ ping: true });
    }, PING_MS).unref();
    readLines(socket, (frame: HostFrame) => 'ping' in frame || this.listener(frame));
    socket.on('data', () => (silentPings = 0));
    for (const one of sockets)
      one?.setNoDelay().once('close', () => {
        this.close();
        this.listener(undefined);
      });
  }

  /** Resolves once the host has greeted. Nothing is sent before the host has proven that it is the credential's. */
  static open(settings: Settings, signal?: AbortSignal): Promise<[Connection, Greeting]> {
    signal?.throwIfAborted();
    const { remote } = settings;
    const { socket, toProxy, checkPeer } = isSharedSocket(remote) ? dialSharedSocket(remote) : dialHost(settings);
    const connection = new Connection(toProxy ? [socket, toProxy] : [socket]);
    const opened = new AbortController();
    return new Promise<[Connection, Greeting]>((resolve, reject) => {
      const fail = (code: 'host_mismatch' | 'remote_unreachable' | 'handshake_timeout', why: string, hint?: string) =>
        reject(new SurfError(code, failedTo(settings, why), { hint }));
      const timer = setTimeout(() => {
        if ((toProxy ?? socket).connecting) fail('remote_unreachable', 'it does not answer');
        else fail('handshake_timeout', `the handshake did not end within ${HANDSHAKE_MS / 1000} s`);
      }, HANDSHAKE_MS);
      opened.signal.addEventListener('abort', () => clearTimeout(timer));
      signal?.addEventListener('abort', () => reject(signal.reason), { signal: opened.signal });
      const onError = (error: Error): void => {
        if (toProxy?.authorizationError)
          fail('host_mismatch', `the proxy's certificate is not trusted (${messageOf(error)})`, PROXY_HINT);
        else fail('remote_unreachable', causes[errnoOf(error) ?? ''] ?? messageOf(error).trim());
      };
      for (const one of [socket, toProxy]) one?.on('error', onError);
      checkPeer((isProven) => {
        connection.isProven = isProven;
        if (!connection.isProven) fail('host_mismatch', "it does not have the key of the credential's host");
      });
      connection.listener = (frame) => {
        if (!frame || !connection.isProven) fail('remote_unreachable', causes.ECONNRESET!);
        else if ('refused' in frame) reject(errorOf(frame.refused));
        else if ('hello' in frame && frame.hello.version === REMOTE_VERSION) resolve([connection, frame.hello]);
        else reject(new SurfError('engine_outdated', "The host's surf speaks another protocol.", { hint: SAME_HINT }));
      };
    })
      .catch((error: unknown) => {
        connection.close();
        throw error;
      })
      .finally(() => opened.abort());
  }

  get isOpen(): boolean {
    return this.sockets[0].writable;
  }

  send(frame: ClientFrame): void {
    writeLine(this.sockets[0], frame);
  }

  /** An idle connection lets the process end. */
  setIdle(isIdle: boolean): void {
    for (const socket of this.sockets) socket?.[isIdle ? 'unref' : 'ref']();
  }

  close(): void {
    clearInterval(this.pinger);
    for (const socket of this.sockets) socket?.destroy();
  }
}

const PROXY_HINT = 'Name its CA with --remote-tls-ca. With no proxy, leave out --remote-tls: the link has its own TLS.';
const SAME_HINT = 'Install the same version of surf on both machines.';
