import type { RequestDetail } from '../../../contract/page/logs-views.ts';
import { shellQuote } from '../../../base/shell-quote.ts';
import { build } from '../../../contract/protocol.ts';
import type { HeaderMap } from './redactor.ts';

/** Headers as a list. Chrome joins the values of a repeated header with newlines. */
const pairsOf = (headers: HeaderMap) =>
  Object.entries(headers).flatMap(([name, values]) => values.split('\n').map((value) => ({ name, value })));

function entryOf(request: RequestDetail) {
  const { request_headers, response_headers, request_body, body, protocol: httpVersion } = request;
  const time = request.duration_ms ?? request.wait_ms ?? 0;
  const wait = request.wait_ms ?? time;
  const unknown = { httpVersion, cookies: [], headersSize: -1, bodySize: -1 };
  return {
    startedDateTime: request.time,
    time,
    request: {
      ...unknown,
      method: request.method,
      url: request.url,
      headers: pairsOf(request_headers),
      queryString: [...(URL.parse(request.url)?.searchParams ?? [])].map(([name, value]) => ({ name, value })),
      ...(request_body !== null && {
        postData: { mimeType: request_headers['content-type'] ?? '', text: request_body },
      }),
    },
    response: {
      ...unknown,
      status: request.status ?? 0,
      statusText: request.status_text,
      headers: pairsOf(response_headers),
      redirectURL: response_headers.location ?? '',
      content: {
        size: request.bytes,
        mimeType: request.mime_type ?? 'x-unknown',
        ...(body !== null && { text: body }),
        ...(request.body_encoding === 'base64' && { encoding: 'base64' }),
        _complete: request.body_state === 'complete',
        _state: request.body_state,
      },
      ...(request.failure !== null && { _error: request.failure }),
    },
    cache: {},
    timings: { send: 0, wait, receive: time - wait },
    _id: request.id,
    _resourceType: request.type,
  };
}

/** Requests as HAR 1.2. Playwright writes a HAR only for a browser context that it made, and cannot redact it. */
export function harOf(requests: RequestDetail[]) {
  return { log: { version: '1.2', creator: { name: 'surf', version: build.version }, entries: requests.map(entryOf) } };
}

/** The headers that curl sets by itself. */
const DERIVED_HEADER = /^(:|host$|content-length$|connection$|accept-encoding$)/;

export function curlOf({ method, url, request_headers, request_body }: RequestDetail): string {
  const headers = pairsOf(request_headers).filter(({ name }) => !DERIVED_HEADER.test(name));
  return [
    `curl --globoff --compressed ${method === 'HEAD' ? '--head' : `-X ${shellQuote(method)}`} ${shellQuote(url)}`,
    ...headers.map(({ name, value }) => `-H ${shellQuote(`${name}: ${value}`)}`),
    ...(request_body === null ? [] : [`--data-raw ${shellQuote(request_body)}`]),
  ].join(' \\\n  ');
}
