import type { Json, Outgoing } from './wire.ts';

/** Makes a GET, or a POST if there is a body. An XHR's reply streams like that of `fetch`. */
export function request(url: string, { body, headers = {}, byXhr }: Outgoing = {}): Promise<Response> {
  const method = body === undefined ? 'GET' : 'POST';
  if (!byXhr) return fetch(url, { method, headers, body: body as BodyInit });
  return new Promise((resolve, reject) => {
    const xhr = new XMLHttpRequest();
    let output!: ReadableStreamDefaultController<string>;
    const text = new ReadableStream<string>({ start: (controller) => void (output = controller) });
    let taken = 0;
    const take = (): void => output.enqueue(xhr.responseText.slice(taken, (taken = xhr.responseText.length)));
    xhr.open(method, url);
    for (const [name, value] of Object.entries(headers)) xhr.setRequestHeader(name, value);
    xhr.addEventListener('readystatechange', () => {
      if (xhr.readyState !== xhr.HEADERS_RECEIVED) return;
      const lines = xhr.getAllResponseHeaders().trim().split('\r\n');
      const init = { status: xhr.status, headers: lines.map((line) => line.split(': ', 2) as [string, string]) };
      resolve(new Response(text.pipeThrough(new TextEncoderStream()), init));
    });
    xhr.addEventListener('progress', take);
    xhr.addEventListener('load', () => (take(), output.close()));
    xhr.addEventListener('error', () => (output.error(), reject(new Error(`The request for ${url} failed.`))));
    xhr.send(body as XMLHttpRequestBodyInit);
  });
}

export const asJson = (body: Json): Outgoing => ({
  body: JSON.stringify(body),
  headers: { 'content-type': 'application/json' },
});

export const requestJson = async (url: string, outgoing?: Outgoing): Promise<Json> =>
  (await request(url, outgoing)).json();
