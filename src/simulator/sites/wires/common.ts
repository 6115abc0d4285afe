import { replyOf, type Card, type Ending, type Failure, type Reply } from '../../model.ts';
import type { Json, Outgoing, PageTurn } from './wire.ts';

export const JSON_TYPE = { 'content-type': 'application/json' };

/** What a search is for, and what it says of each result. Neither belongs in an answer. */
export const SEARCH = { query: 'a search of the web', snippet: 'An excerpt of a page that the search found.' };

export const TITLE = 'A title for the chat';

export const slugOf = (label: string | null | undefined): string => (label ?? '').toLowerCase().replaceAll(' ', '-');

export const unixSeconds = (at: number | undefined): number | null => (at === undefined ? null : Math.ceil(at / 1000));

/** The ending that a format's code stands for, given its codes by ending. Where endings share a code, the first. */
export const endingOf = <Code>(codes: Partial<Record<Ending | 'error', Code>>, code: Code): Reply['ending'] =>
  (Object.entries(codes).find(([, other]) => other === code)?.[0] as Reply['ending']) ?? null;

export const pageTurn = (id: string, prompt: string, cards: Card[] = [], reply: Partial<Reply> = {}): PageTurn => ({
  id,
  prompt,
  cards,
  reply: { ...replyOf({ id, prompt, beats: [] }), ...reply },
});

/** The card of a file of which the traffic gives little more than the name. */
export const cardOf = (name: string, type = ''): Card => ({ id: name, name, type, size: 0 });

export function fail(reply: Reply, failure: Failure): void {
  Object.assign(reply, { error: failure.text, failure, ending: 'error' });
}

/** Whether a send was answered with an HTTP error, which it then records in the reply. */
export async function isRefused(response: Response, reply: Reply): Promise<boolean> {
  if (!response.ok) fail(reply, { text: await response.text(), isLimit: response.status === 429 });
  return !response.ok;
}

/** A GET, or a POST if it has a body. */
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

export const asJson = (body: Json): Outgoing => ({ body: JSON.stringify(body), headers: JSON_TYPE });

export const requestJson = async (url: string, outgoing?: Outgoing): Promise<Json> =>
  (await request(url, outgoing)).json();
