import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { afterAll } from 'vitest';

/** A webhook receiver for a test file. `of` gives the type and code of each notice about a round, but for its end. */
export async function receiveNotices() {
  const received = new Map<string, any>();
  const server = createServer((request, response) => {
    void json(request).then((notice: any) => {
      received.set(notice.id, notice);
      response.end();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterAll(() => void server.close());
  const { port } = server.address() as AddressInfo;
  return {
    env: {
      SURF_WEBHOOK_URL: `http://127.0.0.1:${port}/`,
      SURF_WEBHOOK_SECRET: 'a-secret-that-is-long-enough-to-sign-with',
    },
    of: (id: string): string[] =>
      [...received.values()]
        .filter(({ change }) => change.id === id && change.detail)
        .map(({ type, change }) => `${type} ${change.detail}`),
  };
}
