import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { commandOf } from '../links/chrome.ts';
import type { Link } from '../links/link.ts';
import { openPipeLink } from '../links/pipe-link.ts';
import { startFailure } from '../links/start-failure.ts';

const TIMES = { callMs: 30_000, freezeSeconds: 30 };
const MAX_SAID_CHARS = 16_384;

const FLAGS = [
  '--remote-debugging-pipe',
  '--no-startup-window',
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
];

/**
 * Runs the browser and then removes its folder, `$0`. Chrome quits when its pipe closes, so nothing is left even if our
 * own process is killed. The second removal is for what Chrome's helpers write as they end.
 */
const RUN_THEN_REMOVE = '"$@"; rm -rf "$0"; sleep 1; rm -rf "$0"';

/** A headless browser with an empty profile, which only this process can reach. */
export interface PipedBrowser {
  /** Rejects if the browser does not start. */
  link: Promise<Link>;
  /** Whether it has started, and has since crashed or frozen. */
  hasFailed: boolean;
  close(): Promise<void>;
}

export function startPipedBrowser(program: string): PipedBrowser {
  const profileDir = mkdtempSync(join(tmpdir(), 'surf-fetch-'));
  const command = commandOf({ program, profileDir, display: 'headless', flags: FLAGS });
  const child = spawn('/bin/sh', ['-c', RUN_THEN_REMOVE, profileDir, ...command], {
    detached: true,
    stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'],
    env: { ...process.env, TMPDIR: profileDir },
  });
  const exited = once(child, 'exit').catch(() => {});
  const streams = (child.stdio.slice(2) as Socket[]).map((stream) => stream.on('error', () => {}));
  const [stderr, toBrowser, fromBrowser] = streams as [Socket, Socket, Socket];
  let said = '';
  stderr.setEncoding('utf8').on('data', (text: string) => (said = (said + text).slice(-MAX_SAID_CHARS)));

  const browser: PipedBrowser = {
    hasFailed: false,
    link: openPipeLink({ toBrowser, fromBrowser }, profileDir, TIMES).then(
      (link) => {
        link.cdp.ended.addEventListener('abort', () => (browser.hasFailed = true));
        return link;
      },
      () => Promise.reject(startFailure({ program, profileDir }, said)),
    ),
    async close() {
      if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, 'SIGKILL');
      await exited;
      for (const stream of streams) stream.destroy();
      await rm(profileDir, { recursive: true, force: true, maxRetries: 5 });
    },
  };
  return browser;
}
