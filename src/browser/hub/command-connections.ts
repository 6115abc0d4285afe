import type { Socket } from 'node:net';
import { writeLine } from '../../base/json-lines.ts';
import type { Link } from '../links/link.ts';
import { Facade } from './facade.ts';

/** Attaches to a tab on behalf of `socket`, until either goes. */
export async function facadeFor(socket: Socket, { cdp }: Link, targetId: string, hasCookies = false): Promise<Facade> {
  const { sessionId } = await cdp.call('Target.attachToTarget', { targetId, flatten: true });
  const hangUp = (): void => void socket.destroy();
  const facade = new Facade(cdp, targetId, sessionId, (message) => writeLine(socket, message), hangUp, hasCookies);
  const release = (): void => {
    cdp.ended.removeEventListener('abort', hangUp);
    facade.detach();
  };
  cdp.ended.addEventListener('abort', hangUp);
  if (socket.destroyed) release();
  else socket.once('close', release);
  return facade;
}

/** What a browser command may no longer do once a round has taken its tab. */
export const isIntrusion = (method: string): boolean => /^(Input\.|Page\.(navigate|reload))/.test(method);
