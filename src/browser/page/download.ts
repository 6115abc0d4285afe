/* These run in the page's own world as source text, where a signed address or a blob of the site's can be read. */

export interface Download {
  reader?: ReadableStreamDefaultReader<Uint8Array<ArrayBuffer>>;
  stop: AbortController;
}

export type Piece = { error: string } | { base64: string; isLast: boolean };

export const newDownload = (): Download => ({ stop: new AbortController() });

/** The next megabyte or so, or whatever a second brings. A body that ends short of its length is an error to `fetch`. */
export async function nextPiece({
  download,
  url,
  stallMs,
}: {
  download: Download;
  url: string;
  stallMs: number;
}): Promise<Piece> {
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
