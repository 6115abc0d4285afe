import type { Socket } from 'node:net';
import { writeLine } from '../../base/json-lines.ts';
import type { Link } from '../links/link.ts';
import { TabProxy } from './tab-proxy.ts';

/** Attaches to a tab on behalf of `socket`, until either goes. */
export async function attachProxy(
  socket: Socket,
  { cdp }: Link,
  targetId: string,
  hasCookies = false,
): Promise<TabProxy> {
  const { sessionId } = await cdp.call('Target.attachToTarget', { targetId, flatten: true });
  const hangUp = (): void => void socket.destroy();
  const proxy = new TabProxy(cdp, targetId, sessionId, (message) => writeLine(socket, message), hangUp, hasCookies);
  const release = (): void => {
    cdp.ended.removeEventListener('abort', hangUp);
    proxy.detach();
  };
  cdp.ended.addEventListener('abort', hangUp);
  if (socket.destroyed) release();
  else socket.once('close', release);
  return proxy;
}

/** What a browser command may no longer do once a round has taken its tab. */
export const isInputOrNavigation = (method: string): boolean => /^(Input\.|Page\.(navigate|reload))/.test(method);
