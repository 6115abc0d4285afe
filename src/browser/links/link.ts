import { once } from 'node:events';
import { get as getHttp, type IncomingMessage } from 'node:http';
import { get as getHttps } from 'node:https';
import { json } from 'node:stream/consumers';
import { WebSocket } from 'ws';
import { FreezeDetector, HEARTBEAT_INTERVAL_MS } from '../../home/heartbeat.ts';
import type { Settings } from '../../home/settings.ts';
import { CdpClient } from './cdp-client.ts';
import type { CdpMessage } from '../cdp-types.ts';

export const FROZEN = 'The browser stopped answering.';
const CONNECT_TIMEOUT_MS = 5000;
const CLOSE_AGAIN_MS = 1000;

/** A connection to one run of a browser. It attaches to no tab by itself. */
export interface Link {
  cdp: CdpClient;
  /** An id that differs each time that the browser starts. */
  run: string;
  /** It can only run scripts in a page: it has no input, sees no traffic, and cannot wake a hidden tab. */
  isScriptOnly?: boolean;
  close(): void;
}

export interface LinkTimes {
  callMs: number;
  freezeSeconds: number;
}

/** Ends the connection if the browser freezes. It pings the browser, since a hung page delays only its own calls. */
export function endWhenFrozen(cdp: CdpClient, freezeSeconds: number): void {
  const watch = new FreezeDetector(freezeSeconds);
  const pulse = setInterval(() => {
    if (!cdp.busy) return;
    if (watch.isFrozen(cdp.received)) cdp.end(FROZEN);
    else cdp.tell('Browser.getVersion');
  }, HEARTBEAT_INTERVAL_MS).unref();
  cdp.ended.addEventListener('abort', () => clearInterval(pulse));
}

export const linkTimes = ({ pageSeconds, freezeSeconds }: Settings): LinkTimes => ({
  callMs: pageSeconds * 1000,
  freezeSeconds,
});

/** Gets a URL, following redirects. `fetch` would take 40 ms of the engine's start to load. */
async function get(url: URL, signal = AbortSignal.timeout(CONNECT_TIMEOUT_MS)): Promise<IncomingMessage> {
  const reply = await new Promise<IncomingMessage>((resolve, reject) =>
    (url.protocol === 'https:' ? getHttps : getHttp)(url, { signal, agent: false }, resolve).on('error', reject),
  );
  if (!reply.headers.location) return reply;
  reply.destroy();
  return get(new URL(reply.headers.location, url), signal);
}

export async function debuggerUrl(address: string): Promise<string> {
  if (address.startsWith('ws')) return address;
  const reply = await get(new URL('/json/version', address));
  if (reply.statusCode === 200) return ((await json(reply)) as { webSocketDebuggerUrl: string }).webSocketDebuggerUrl;
  reply.destroy();
  throw new Error(`it replied with HTTP ${reply.statusCode}`);
}

/** Whether the address is a port that was opened in chrome://inspect. That serves no HTTP, and asking shows no dialog. */
export async function needsApproval(address: string): Promise<boolean> {
  // Any other WebSocket address, or one with a password, is not Chrome's own.
  if (!/^http:|^ws:\/\/[^/@]+\/devtools\/browser/.test(address)) return false;
  const reply = await get(new URL('/json/version', address.replace(/^ws/, 'http'))).catch((error: unknown) => {
    // A relay may take only WebSockets.
    if (!address.startsWith('ws')) throw error;
  });
  reply?.destroy();
  return reply?.statusCode === 404 && reply.headers['content-length'] === '0';
}

export async function openLink(
  address: string,
  { callMs, freezeSeconds }: LinkTimes,
  { waitsForApproval = false } = {},
): Promise<Link> {
  const url = await debuggerUrl(address);
  // One message a macrotask keeps replies, which resolve promises, in order with events.
  const socket = new WebSocket(url, {
    allowSynchronousEvents: false,
    perMessageDeflate: false,
    maxPayload: 0,
    handshakeTimeout: waitsForApproval ? undefined : CONNECT_TIMEOUT_MS,
  });
  await once(socket, 'open');

  const cdp = new CdpClient((message) => socket.send(JSON.stringify(message)), callMs);
  socket.on('message', (data: Buffer) => cdp.receive(JSON.parse(data.toString()) as CdpMessage));
  socket.on('error', ({ message }) => cdp.end(message));
  socket.on('close', () => cdp.end('The connection to the browser was cut.'));
  cdp.ended.addEventListener('abort', () => socket.terminate());
  endWhenFrozen(cdp, freezeSeconds);
  return { cdp, run: new URL(url).pathname, close: () => cdp.end('The link was closed.') };
}

/** Closes a tab; false if refused. It asks twice, since Chrome forgets a close if a navigation commits then. */
export async function closeTarget({ cdp }: Link, targetId: string): Promise<boolean> {
  const { success } = await cdp.call('Target.closeTarget', { targetId });
  if (success) setTimeout(() => cdp.tell('Target.closeTarget', { targetId }), CLOSE_AGAIN_MS).unref();
  return success;
}
