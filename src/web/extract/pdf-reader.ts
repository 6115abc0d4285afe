import { once } from 'node:events';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { StructuredTextItem } from 'unpdf';
import { messageOf, SurfError } from '../../base/errors.ts';
import { TIME_LIMIT_SECONDS, tooSlow } from './time-limit.ts';

const require = createRequire(import.meta.url);

const MAX_MEMORY_MB = 2048;

export interface PdfText {
  title: unknown;
  /** The pieces of text on each page. */
  items: StructuredTextItem[][];
}

const THREAD_SOURCE = `
  const { parentPort, workerData: { library, characterMaps, body } } = require('node:worker_threads');
  const { readFile } = require('node:fs/promises');
  const { basename, join } = require('node:path');
  const { extractTextItems, getDocumentProxy, getMeta } = require(library);
  class BinaryDataFactory {
    async fetch({ kind, filename }) {
      if (kind !== 'cMapUrl') throw new Error('Only text is read.');
      return new Uint8Array(await readFile(join(characterMaps, basename(filename))));
    }
  }
  getDocumentProxy(body, { verbosity: 0, isEvalSupported: false, cMapPacked: true, BinaryDataFactory })
    .then(async (pdf) => ({ title: (await getMeta(pdf)).info.Title, items: (await extractTextItems(pdf)).items }))
    .catch(({ name, message }) => ({ error: { name, message } }))
    .then((result) => parentPort.postMessage(result));`;

function refusal(error: Pick<Error, 'name' | 'message'>): SurfError {
  const isLocked = error.name === 'PasswordException';
  const message = isLocked ? 'The PDF is encrypted, and needs a password.' : `The PDF is damaged: ${error.message}`;
  return new SurfError('content_unreadable', message);
}

/** Reads a PDF with PDF.js. A small file can unpack without end, so it is read in a thread that can be stopped. */
export async function readPdf(body: Uint8Array): Promise<PdfText> {
  // Adobe's tables for Chinese, Japanese and Korean fonts. The library leaves them out, so the build copies them.
  const characterMaps = join(dirname(require.resolve('surf-engine/package.json')), 'dist/cmaps');
  const workerData = { library: require.resolve('unpdf'), characterMaps, body };
  const thread = new Worker(THREAD_SOURCE, { eval: true, workerData });
  const stop = new AbortController();
  const [deadline, mostBytes] = [
    Date.now() + TIME_LIMIT_SECONDS * 1000,
    process.memoryUsage.rss() + MAX_MEMORY_MB * 2 ** 20,
  ];
  const watch = setInterval(() => {
    if (Date.now() > deadline) stop.abort(tooSlow());
    if (process.memoryUsage.rss() > mostBytes)
      stop.abort(new SurfError('content_unreadable', `The PDF needs more than ${MAX_MEMORY_MB} MB of memory.`));
  }, 100);
  try {
    const [result] = (await once(thread, 'message', { signal: stop.signal }).catch((error: unknown) => {
      stop.signal.throwIfAborted();
      throw new SurfError('content_unreadable', `The PDF could not be read: ${messageOf(error)}`, { cause: error });
    })) as [PdfText | { error: Error }];
    if ('error' in result) throw refusal(result.error);
    return result;
  } finally {
    clearInterval(watch);
    await thread.terminate();
  }
}
