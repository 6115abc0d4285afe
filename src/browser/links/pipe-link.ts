import type { CdpMessage } from '../cdp-types.ts';
import { CdpClient } from './cdp-client.ts';
import { START_TIMEOUT_MS, type Pipe } from './chrome.ts';
import { endWhenFrozen, type Link, type LinkTimes } from './link.ts';
import { closePipe, readFromPipe, writeToPipe } from './pipe.ts';

/** A link over a browser's debugging pipe, or over a socket to the pipe's holder. It resolves once the browser answers. */
export async function openPipeLink(pipe: Pipe, run: string, { callMs, freezeSeconds }: LinkTimes): Promise<Link> {
  const cdp = new CdpClient((message) => writeToPipe(pipe.toBrowser, message), callMs);
  const close = (): void => cdp.end('The link was closed.');
  // One message a macrotask keeps replies, which resolve promises, in order with events.
  readFromPipe(pipe.fromBrowser, (message: CdpMessage) => setImmediate(() => cdp.receive(message)));
  pipe.fromBrowser.on('close', () => setImmediate(() => cdp.end('The connection to the browser was cut.')));
  cdp.ended.addEventListener('abort', () => closePipe(pipe));
  if (pipe.fromBrowser.destroyed) close();
  await cdp.call('Browser.getVersion', undefined, undefined, START_TIMEOUT_MS).catch((error: unknown) => {
    close();
    throw error;
  });
  endWhenFrozen(cdp, freezeSeconds);
  return { cdp, run, close };
}
