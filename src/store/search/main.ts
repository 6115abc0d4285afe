import { parentPort, workerData } from 'node:worker_threads';
import { failureOf } from '../../base/errors.ts';
import { openStore } from '../connection.ts';
import type { IndexReply, IndexRequest, IndexSetup } from '../search-index.ts';
import { operationsOn } from './operations.ts';

/* The index's thread in the daemon: see `SearchIndex`. */

const { redisUrl, paths } = workerData as IndexSetup;
// The daemon's own connection reports an outage.
const operations = operationsOn(openStore({ redisUrl }, paths, { warn() {} }));
const send = (reply: IndexReply): void => parentPort!.postMessage(reply, []);

parentPort!.on('message', ({ number, name, args }: IndexRequest) => {
  (operations[name] as (...given: unknown[]) => Promise<unknown>)(...args).then(
    (result) => send({ number, result }),
    (error: unknown) => send({ number, error: failureOf(error) }),
  );
});
