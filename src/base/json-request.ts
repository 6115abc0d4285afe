import { request, type IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';

export interface JsonRequest {
  /** With a body, the method is POST. */
  body?: unknown;
  timeoutMs: number;
}

/** Exchanges JSON with a program on this machine. It uses no proxy and follows no redirect, so nothing goes elsewhere. */
export async function requestJson(url: string, { body, timeoutMs }: JsonRequest) {
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const options = {
      method: body === undefined ? 'GET' : 'POST',
      headers: { 'Content-Type': 'application/json' },
      agent: false,
      signal: AbortSignal.timeout(Math.ceil(timeoutMs)),
    };
    request(url, options, resolve).on('error', reject).end(JSON.stringify(body));
  });
  return { status: response.statusCode!, value: await json(response) };
}
