import { setTimeout as sleep } from 'node:timers/promises';
import { newDownload, nextChunk } from '../../../src/browser/injected/chat/download.ts';
import { inMegabytes, MAX_ARTIFACT_BYTES } from '../../../src/base/limits.ts';
import { crashWindow } from '../../../src/base/crash-window.ts';
import { Stopwatch, withTimeout } from '../../../src/base/time.ts';
import type { EffectContext } from '../effect-context.ts';

const ATTEMPTS = 3;
const LONGEST_MS = 600_000;

/** A file's bytes, or why they could not be had. `isFinal` means that another attempt would fail too. */
type Fetched = Buffer | { flaw: string; isFinal?: boolean };

async function fetchOnce({ tab, pageMs }: EffectContext, url: string): Promise<Fetched> {
  const page = await tab.playwright();
  if (!page) return { flaw: "Cursor's browser cannot hand over files", isFinal: true };
  const inTime = <Result>(script: Promise<Result>) => withTimeout(pageMs, 'A script in the page', script);
  const download = await inTime(page.evaluateHandle(newDownload));
  const pieces: Buffer[] = [];
  try {
    for (let size = 0, spent = new Stopwatch(); spent.ms < LONGEST_MS;) {
      const piece = await inTime(page.evaluate(nextChunk, { download, url, stallMs: pageMs / 2 }));
      if ('error' in piece) return { flaw: `the download failed (${piece.error})` };
      pieces.push(Buffer.from(piece.base64, 'base64'));
      crashWindow('after', 'download.piece');
      if ((size += pieces.at(-1)!.length) > MAX_ARTIFACT_BYTES)
        return { flaw: `it is larger than the limit of ${inMegabytes(MAX_ARTIFACT_BYTES)}`, isFinal: true };
      if (piece.isLast) return Buffer.concat(pieces);
    }
    return { flaw: 'the download took too long', isFinal: true };
  } finally {
    download.evaluate(({ stop }) => stop.abort()).catch(() => {});
  }
}

/**
 * Fetches a file inside the tab, so that nothing lands in the browser's downloads and no cookie leaves the browser.
 * Addresses expire, so each attempt asks for a new one.
 */
export async function download(context: EffectContext, address: () => Promise<string | undefined>): Promise<Fetched> {
  for (let attempt = 1; ; attempt++) {
    const url = await address();
    const fetched = url ? await fetchOnce(context, url) : { flaw: 'the site gave no address for it' };
    if (Buffer.isBuffer(fetched) || fetched.isFinal || attempt === ATTEMPTS) return fetched;
    await sleep((attempt * context.pageMs) / 60);
  }
}
