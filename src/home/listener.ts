import { once } from 'node:events';
import { lstatSync, rmSync } from 'node:fs';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { errnoOf, messageOf } from '../base/errors.ts';
import { makeSocketFolder } from './paths.ts';

const CHECK_EVERY_MS = 500;

const inodeOf = (path: string): bigint | undefined => lstatSync(path, { bigint: true, throwIfNoEntry: false })?.ino;

async function hasListener(path: string): Promise<boolean> {
  const socket = connect(path);
  return once(socket, 'connect')
    .then(
      () => true,
      // Any other error, such as a full backlog, can come from a live listener.
      (error: unknown) => !['ENOENT', 'ECONNREFUSED', 'ENOTSOCK'].includes(errnoOf(error) ?? ''),
    )
    .finally(() => socket.destroy());
}

/**
 * Listens on a Unix socket that only the user can open, and listens again whenever its file has gone: cleaners of /tmp
 * delete it, and so does surf-cli's host. While another program listens there, the path is left to it. Resolves after
 * the first attempt. `onListening` is called for each new file.
 */
export async function listenPrivately(
  path: string,
  accept: (socket: Socket) => void,
  log: { warn(message: string): void },
  onListening?: () => void,
): Promise<void> {
  let server: Server | undefined;
  let ownInode: bigint | undefined;
  let lastTrouble: string | undefined;

  async function ensureListening(): Promise<void> {
    const inode = inodeOf(path);
    if (inode !== undefined && inode === ownInode) return;
    if (inode !== undefined && (await hasListener(path))) throw new Error('another program listens there');
    if (inodeOf(path) !== inode) return;
    // Closing deletes whatever file is at the path, so it is done only now. Open connections are kept.
    server?.close();
    ownInode = undefined;
    rmSync(path, { force: true });
    makeSocketFolder(path);
    const umask = process.umask(0o177);
    server = createServer(accept).listen(path);
    process.umask(umask);
    const created = inodeOf(path);
    await once(server, 'listening');
    [ownInode, lastTrouble] = [created, undefined];
    onListening?.();
  }

  const attempt = (): Promise<void> =>
    ensureListening().catch((error: unknown) => {
      const trouble = messageOf(error);
      if (trouble !== lastTrouble) log.warn(`Not listening on ${path} for now: ${trouble}.`);
      lastTrouble = trouble;
    });

  async function keepListening(): Promise<never> {
    for (;;) await sleep(CHECK_EVERY_MS, undefined, { ref: false }).then(attempt);
  }

  await attempt();
  void keepListening();
}
