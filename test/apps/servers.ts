import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

export interface Server {
  port: number;
  stop: () => Promise<void>;
}

const START_TIMEOUT_MS = 120_000;

export const addressOf = ({ port }: { port: number }): string => `http://127.0.0.1:${port}/`;

/** An HTTP server on a free loopback port. */
export async function serve(listener?: RequestListener): Promise<Server> {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    async stop() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

interface Program {
  file: string;
  args: (port: string) => string[];
  /** The program's home and working folder, so that it neither reads nor writes the user's. */
  home: string;
  env?: Record<string, string>;
}

/** Starts a program that serves HTTP on the loopback port that it is given, and waits until it answers. */
export async function serveProgram({ file, args, home, env }: Program): Promise<Server> {
  const { port, stop: freePort } = await serve();
  await freePort();
  const child = spawn(file, args(String(port)), {
    cwd: home,
    env: { PATH: process.env.PATH, HOME: home, TMPDIR: home, ...env },
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  await once(child, 'spawn');
  const closed = once(child, 'close');
  const stop = async (): Promise<void> => {
    child.kill('SIGKILL');
    await closed;
  };

  const signal = AbortSignal.timeout(START_TIMEOUT_MS);
  while (child.exitCode === null && !signal.aborted) {
    const response = await fetch(addressOf({ port }), { signal }).catch(() => undefined);
    await response?.body?.cancel();
    if (response?.ok) return { port, stop };
    await sleep(100);
  }
  await stop();
  throw new Error(`${file} did not start:\n${output}`);
}
