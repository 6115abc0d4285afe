import { once } from 'node:events';
import { createServer, request, type IncomingMessage, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import type { World } from '../support/world.ts';

interface Sending {
  method?: string;
  headers?: Record<string, string>;
  body?: string | Buffer;
}

export async function httpOf(world: World) {
  const { url } = await world.call('dashboard');
  const { origin, port, searchParams } = new URL(url);
  const token = searchParams.get('token')!;
  const bearer = { authorization: `Bearer ${token}` };

  /** Sends no header but those given. Not `fetch`, which will not send another Host. */
  async function send(path: string, { body, ...options }: Sending = {}) {
    const sent = request(origin + path, { ...options, agent: false }).on('error', () => {});
    const [response] = (await once(sent.end(body), 'response')) as [IncomingMessage];
    const content = await text(response);
    return {
      status: response.statusCode,
      headers: response.headers,
      text: content,
      get json(): any {
        return JSON.parse(content);
      },
    };
  }

  const streamPath = (command: string, input: object) =>
    `/api/${command}?${new URLSearchParams({ input: JSON.stringify(input), token })}`;

  return {
    url: url as string,
    origin,
    port: Number(port),
    token,
    bearer,
    send,
    streamPath,
    get: (path: string) => send(path, { headers: bearer }),
    post: (command: string, input: object = {}) =>
      send(`/api/${command}`, { method: 'POST', headers: bearer, body: JSON.stringify(input) }),
    async *events(command: string, input: object): AsyncGenerator<{ event?: string; data: any }> {
      const { body } = await fetch(origin + streamPath(command, input));
      const messages = body!.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
      for await (const { event, data } of messages) yield { event, data: JSON.parse(data) };
    },
  };
}

/** A server of the test's own. */
export async function serve(respond?: RequestListener, port = 0) {
  const server = createServer(respond).listen(port, '127.0.0.1');
  await once(server, 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

/** Kills a process of the engine, and waits until its successor answers. */
export async function crash(world: World, role: 'daemon' | 'redis') {
  const { pid } = world.signal(role, 'SIGKILL')!;
  for (;;) {
    const engine = await world.call('status');
    if (engine.healthy && engine[role].pid !== pid) return;
  }
}
