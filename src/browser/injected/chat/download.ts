/** These functions are sent as source text to the page's main world, which can read signed URLs and blobs. */

export interface Download {
  reader?: ReadableStreamDefaultReader<Uint8Array<ArrayBuffer>>;
  stop: AbortController;
}

type ChunkRequest = { download: Download; url: string; stallMs: number };
export type Chunk = { error: string } | { base64: string; isLast: boolean };

export const newDownload = (): Download => ({ stop: new AbortController() });

/** Reads about a megabyte, or whatever arrives in a second. `fetch` itself rejects a truncated body. */
export async function nextChunk({ download, url, stallMs }: ChunkRequest): Promise<Chunk> {
  const stall = setTimeout(() => download.stop.abort(new Error('it stalled')), stallMs);
  try {
    if (!download.reader) {
      const response = await fetch(url, { signal: download.stop.signal });
      if (!response.ok) return { error: `HTTP ${response.status}` };
      download.reader = (response.body ?? new Blob().stream()).getReader();
    }
    const chunks: Uint8Array<ArrayBuffer>[] = [];
    let isLast = false;
    for (let size = 0, until = performance.now() + 1000; !isLast && size < 2 ** 20 && performance.now() < until;) {
      const { value, done } = await download.reader.read();
      if (value) chunks.push(value);
      [size, isLast] = [size + (value?.length ?? 0), done];
    }
    const encoder = new FileReader();
    encoder.readAsDataURL(new Blob(chunks));
    await new Promise((resolve) => encoder.addEventListener('loadend', resolve));
    return { base64: (encoder.result as string).split(',')[1] ?? '', isLast };
  } catch (error) {
    return { error: (error as Error).message };
  } finally {
    clearTimeout(stall);
  }
}

/** Controls to press in order, each as a selector and a regular expression for its text. One may reveal the next. */
export type Presses = readonly (readonly [selector: string, text: string])[];

/** Presses controls until a download starts, and cancels that download. Returns a URL for the same bytes. */
export async function interceptDownload({ steps, waitMs }: { steps: Presses; waitMs: number }): Promise<string | null> {
  const caught: Promise<string | null>[] = [];
  const listening = new AbortController();
  const keep = (event: NavigateEvent): void => {
    if (event.downloadRequest === null) return;
    event.preventDefault();
    const { url } = event.destination;
    // The page revokes its blob URL immediately, so the blob is copied.
    const copy = async (): Promise<string> => URL.createObjectURL(await (await fetch(url)).blob());
    caught.push(url.startsWith('blob:') ? copy().catch(() => null) : Promise.resolve(url));
  };
  navigation.addEventListener('navigate', keep, { signal: listening.signal });
  for (let reached = -1, until = performance.now() + waitMs; caught.length === 0 && performance.now() < until;) {
    const controls = steps.map(([selector, text]) =>
      [...document.querySelectorAll<HTMLElement>(selector)].find(
        (control) => control.checkVisibility() && new RegExp(text, 'i').test(control.textContent),
      ),
    );
    const furthest = controls.findLastIndex(Boolean);
    if (furthest > reached) controls[(reached = furthest)]!.click();
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  listening.abort();
  return caught[0] ?? null;
}
