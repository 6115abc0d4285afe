import { connect } from 'node:net';
import { assertOwnedByUser } from '../../../home/paths.ts';
import { processIdOf } from '../../../home/processes.ts';
import { frame } from './native-messaging.ts';

const RETRY_MS = 200;

/**
 * Names this run of the browser by our parent, since nothing inside an extension both outlasts its reload and ends with
 * the browser. A browser on Windows is not our parent, so there the name is left to the extension.
 */
function browserRun(): string {
  return process.argv.includes('--from-windows') ? '' : `${process.ppid}:${processIdOf(process.ppid)?.started}`;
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
    socket.write(frame({ run: browserRun() }));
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
