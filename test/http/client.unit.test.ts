import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { connect, type SurfError } from '../../src/client/public.ts';
import { failure } from '../../src/base/errors.ts';
import { readLines, writeLine } from '../../src/base/json-lines.ts';
import type { Request } from '../../src/contract/protocol.ts';
import { test } from '../cli/shell.ts';

const ID = 'rmy3hpittlcwqif6t';

test("a continued answer is marked under its last part's id, and kept if that fails", async ({ folder, home }) => {
  const [socket, marked] = [join(folder, 'surf.sock'), [] as unknown[]];
  const engine = createServer((link) =>
    readLines(link, ({ command, input }: Request) => {
      if (command === 'collected') marked.push(input);
      const answered = { result: { id: `${ID}c`, response: 'Whole.' } };
      writeLine(link, command === 'result' ? answered : { error: failure('redis_unavailable', 'Redis is down.') });
      link.end();
    }),
  ).listen(socket);
  onTestFinished(() => void engine.close());
  await once(engine, 'listening');
  const surf = await connect({ env: { SURF_HOME: home, SURF_SOCKET: socket } });

  expect((await surf.answer(ID)).response).toBe('Whole.');
  expect(marked).toEqual([{ id: `${ID}c` }]);
});

test.for([
  { repeat: 'never', requests: 1, outcome: 'redis_unavailable' },
  { repeat: 'safe', requests: 2, outcome: 'done' },
])(
  'with `persist`, an outage of Redis leads to $requests request(s) for a command whose `repeat` is $repeat',
  async ({ repeat, requests, outcome }, { folder, home }) => {
    const socket = join(folder, 'surf.sock');
    let count = 0;
    const engine = createServer((link) =>
      readLines(link, () => {
        if (repeat === 'never') writeLine(link, { once: true });
        writeLine(link, ++count === 1 ? { error: failure('redis_unavailable', 'Redis is down.') } : { result: {} });
        link.end();
      }),
    ).listen(socket);
    onTestFinished(() => void engine.close());
    await once(engine, 'listening');
    const surf = await connect({ env: { SURF_HOME: home, SURF_SOCKET: socket } });

    const ended = await surf.call(repeat === 'never' ? 'click' : 'read', {}, { persist: true }).then(
      () => 'done',
      (error: SurfError) => error.code,
    );

    expect([ended, count]).toEqual([outcome, requests]);
  },
);
