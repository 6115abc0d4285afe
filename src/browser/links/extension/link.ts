import type { Socket } from 'node:net';
import {
  joinPieces,
  piecesOf,
  POPUP_OPEN,
  type ExtensionCalls,
  type Piece,
} from '../../../contract/extension-protocol.ts';
import { CdpClient } from '../cdp-client.ts';
import { endWhenFrozen, type Link, type LinkTimes } from '../link.ts';
import { frame, readFrames } from './native-messaging.ts';
import { shareSessions } from './sharing.ts';
import type { CdpCall, CdpMessage, Params, Result } from '../../cdp-types.ts';

export interface ExtensionLink extends Link {
  ask<Name extends keyof ExtensionCalls>(name: Name, params: Params<Name>): Promise<Result<Name>>;
  onPopupOpen(listener: () => void): void;
}

/** The link behind a native host that has connected. The host names the browser's run; the rest is the extension's. */
export function acceptLink(socket: Socket, times: LinkTimes, onLink: (link: ExtensionLink) => void): void {
  const write = (message: CdpCall): void => {
    for (const piece of piecesOf(message)) socket.write(frame(piece));
  };
  const browser = new CdpClient(write, times.callMs);
  browser.ended.addEventListener('abort', () => socket.destroy());
  endWhenFrozen(browser, times.freezeSeconds);
  socket.on('error', () => {});
  socket.on('close', () => browser.end('The extension went away.'));

  const take = joinPieces((message: CdpMessage) => browser.receive(message));
  readFrames(socket, (message: Piece | { run: string }) => {
    if ('text' in message) return take(message);
    onLink({
      cdp: shareSessions(browser, times.callMs),
      run: message.run,
      close: () => browser.end('The link was closed.'),
      ask: (name, params) => browser.call(name, params),
      onPopupOpen: (listener) => browser.listen(({ method }) => method === POPUP_OPEN && listener()),
    });
  });
}
