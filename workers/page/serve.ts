import { setMaxListeners } from 'node:events';
import type { Socket } from 'node:net';
import type { Services } from '../../src/engine/services.ts';
import { failureOf } from '../../src/base/errors.ts';
import { listenPrivately } from '../../src/home/listener.ts';
import { serveRequest } from '../../src/daemon/sockets.ts';
import type { PageTask } from '../../src/engine/tabs/page-task.ts';
import type { Connections } from './connections.ts';

/** Takes browser commands from the daemon. Their arguments and results pass over this socket, and never enter Redis. */
export function servePages({ paths, log }: Services, connections: Connections): void {
  const accept = (socket: Socket): void =>
    serveRequest(socket, async (message, gone, send) => {
      const task = message as PageTask;
      const over = new AbortController();
      // Each element that the command holds listens for its end.
      setMaxListeners(0, over.signal);
      gone.addEventListener('abort', () => over.abort());
      const update = (item: unknown): void => send({ update: item });
      const warn = (warning: string): void => send({ warning });
      try {
        const { runTask } = await import('./run-command.ts');
        return await runTask(task, connections, { signal: over.signal, update, warn });
      } catch (error) {
        const { code, message: text } = failureOf(error);
        if (code === 'internal' && !gone.aborted) log.debug(`${task.command} failed: ${text}`);
        throw error;
      } finally {
        over.abort();
      }
    });
  void listenPrivately(paths.pagesSocket, accept, log);
}
