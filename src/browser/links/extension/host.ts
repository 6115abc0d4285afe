import { readdirSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { basename, dirname, join } from 'node:path';
import { assertOwnedByUser } from '../../../home/paths.ts';
import { isPidInUse } from '../../../home/process-identity.ts';
import { processIdOf, ProcessFile } from '../../../home/processes.ts';
import { frame } from './native-messaging.ts';

const RETRY_MS = 200;

/**
 * Names this run of the browser, which is our parent. Nothing inside an extension both outlasts its reload and ends with
 * the browser. The name is kept beside the socket, so that a later host gives the same one whether or not `ps` works.
 * A browser on Windows is not our parent, so there the name is left to the extension.
 */
function browserRun(socketPath: string): string {
  if (process.argv.includes('--from-windows')) return '';
  const [folder, prefix] = [dirname(socketPath), `${basename(socketPath)}.browser-`];
  const file = new ProcessFile(join(folder, `${prefix}${process.ppid}`));
  const known = file.living();
  const browser = known ?? processIdOf(process.ppid);
  try {
    if (browser && !known) file.write(browser);
    for (const name of readdirSync(folder))
      if (name.startsWith(prefix) && !isPidInUse(Number.parseInt(name.slice(prefix.length))))
        rmSync(join(folder, name), { force: true });
  } catch {
    // A full disk must not keep the browser from linking.
  }
  return `${process.ppid}:${browser?.started}`;
}

/**
 * The native messaging host: a browser starts one for each profile, and it relays bytes to the daemon. It ends with
 * either side, so that no connection begins in the middle of a message, and the extension starts another.
 */
function relay(socketPath: string): void {
  assertOwnedByUser(socketPath);
  const socket = connect(socketPath);
  const retry = (): void => void setTimeout(relay, RETRY_MS, socketPath);
  socket.on('error', () => {}).on('close', retry);
  socket.on('connect', () => {
    socket.off('close', retry).on('close', () => process.exit());
    socket.write(frame({ run: browserRun(socketPath) }));
    process.stdin.pipe(socket).pipe(process.stdout);
  });
}

const [socketPath = '', caller] = process.argv.slice(2);
if (caller === '--check') console.log(socketPath);
else {
  process.stdin.on('end', () => process.exit()).resume();
  process.stdout.on('error', () => process.exit());
  relay(socketPath);
}
