import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { connect } from '../../src/client/public.ts';
import { failure } from '../../src/base/errors.ts';
import { readLines, writeLine } from '../../src/base/json-lines.ts';
import type { Request } from '../../src/contract/protocol.ts';
import { test } from '../cli/shell.ts';

test("a continued answer is marked under its last part's id, and kept if that fails", async ({ folder, home }) => {
  const [socket, marked] = [join(folder, 'surf.sock'), [] as unknown[]];
  const engine = createServer((link) =>
    readLines(link, ({ command, input }: Request) => {
      if (command === 'collected') marked.push(input);
      const answered = { result: { id: 'r1c', response: 'Whole.' } };
      writeLine(link, command === 'result' ? answered : { error: failure('redis_unavailable', 'Redis is down.') });
      link.end();
    }),
  ).listen(socket);
  onTestFinished(() => void engine.close());
  await once(engine, 'listening');
  const surf = await connect({ env: { SURF_HOME: home, SURF_SOCKET: socket } });

  expect((await surf.answer('r1')).response).toBe('Whole.');
  expect(marked).toEqual([{ id: 'r1c' }]);
});
