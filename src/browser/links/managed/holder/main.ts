import { Socket } from 'node:net';
import { listenPrivately } from '../../../../home/listener.ts';
import { readFromPipe, writeToPipe } from '../../pipe.ts';
import { Relay, type Message } from './relay.ts';

/*
 * The holder keeps a managed browser's debugging pipe open, and so the browser running, while daemons come and go. It
 * gets the pipe as its descriptors 3 and 4, serves it on a Unix socket, and ends when the browser does.
 */

/** A daemon that has this much unread is cut off, so that a frozen one cannot fill the memory. */
const MAX_UNREAD_BYTES = 256 * 2 ** 20;

const [toBrowser, fromBrowser] = [new Socket({ fd: 3 }), new Socket({ fd: 4 })];
for (const end of [toBrowser, fromBrowser]) end.on('error', () => {}).on('close', () => process.exit());

const relay = new Relay((message) => writeToPipe(toBrowser, message));
readFromPipe(fromBrowser, (message: Message) => relay.fromBrowser(message));

let newest: Socket | undefined;

function serve(socket: Socket): void {
  // The newest connection has the browser, so a frozen daemon cannot keep it from the next.
  newest?.destroy();
  newest = socket;
  const client = relay.connect((message) => {
    if (socket.writableLength > MAX_UNREAD_BYTES) socket.destroy();
    writeToPipe(socket, message);
  });
  socket.on('error', () => {}).on('close', client.leave);
  readFromPipe(socket, client.send);
}

void listenPrivately(process.argv[2]!, serve, console);
