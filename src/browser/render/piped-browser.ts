import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { messageOf, SurfError } from '../../base/errors.ts';
import type { CdpMessage } from '../cdp-types.ts';
import { CdpClient } from '../links/cdp-client.ts';

const CALL_TIMEOUT_MS = 30_000;

const FLAGS = [
  '--headless',
  '--remote-debugging-pipe',
  '--no-first-run',
  '--no-startup-window',
  '--window-size=1280,900',
  '--mute-audio',
  '--disable-breakpad',
  '--disable-extensions',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,MediaRouter',
  // Neither asks the user for their keyring's password.
  '--password-store=basic',
  '--use-mock-keychain',
  // Pages reach the network only through their proxy: the browser resolves no name itself, and sends no UDP.
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  '--disable-quic',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  // Chrome refuses to start as root with its sandbox on.
  ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
];

/**
 * Runs the browser and then removes its folder, `$0`. Chrome quits when its pipe closes, so nothing is left even if our
 * own process is killed. The second removal is for what Chrome's helpers write as they end.
 */
const RUN_THEN_REMOVE = '"$@"; rm -rf "$0"; sleep 1; rm -rf "$0"';

/** A headless browser with an empty profile, which only this process can reach. */
export interface PipedBrowser {
  cdp: CdpClient;
  /** Rejects if the browser does not start. */
  started: Promise<unknown>;
  close(): Promise<void>;
}

/** CDP over Chrome's pipes, where each message ends with a NUL. */
function connect(toBrowser: Writable, fromBrowser: Readable): CdpClient {
  const cdp = new CdpClient((call) => void toBrowser.write(`${JSON.stringify(call)}\0`), CALL_TIMEOUT_MS);
  let pending = '';
  fromBrowser.setEncoding('utf8').on('data', (chunk: string) => {
    const messages = chunk.split('\0');
    messages[0] = pending + messages[0];
    pending = messages.pop()!;
    // One message a macrotask keeps replies, which resolve promises, in order with events.
    for (const message of messages) setImmediate(() => cdp.receive(JSON.parse(message) as CdpMessage));
  });
  for (const pipe of [toBrowser, fromBrowser])
    pipe.on('error', () => {}).on('close', () => cdp.end('The browser quit.'));
  return cdp;
}

export function startPipedBrowser(program: string): PipedBrowser {
  const folder = mkdtempSync(join(tmpdir(), 'surf-fetch-'));
  const child = spawn('/bin/sh', ['-c', RUN_THEN_REMOVE, folder, program, `--user-data-dir=${folder}`, ...FLAGS], {
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'],
    env: { ...process.env, TMPDIR: folder },
  });
  const ended = once(child, 'exit').catch(() => {});
  const cdp = connect(child.stdio[3] as Writable, child.stdio[4] as Readable);
  return {
    cdp,
    started: cdp.call('Browser.getVersion').catch((error: unknown) => {
      throw new SurfError('browser_unreachable', `${program} did not start: ${messageOf(error)}`, {
        hint: 'Check that it runs headless, or name another in SURF_CHROME. See: surf doctor',
      });
    }),
    async close() {
      if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, 'SIGKILL');
      await ended;
      await rm(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
