import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { failure } from '../../src/base/errors.ts';
import { readLines, writeLine } from '../../src/base/json-lines.ts';
import { connect } from '../../src/client/public.ts';
import { test } from '../cli/shell.ts';
import { startSurf } from '../support/cli.ts';

const ID = 'rmy3hpittlcwqif6t';

test.for([
  { args: ['result', 'last', '--wait'], code: 0, printed: 'Whole.\n' },
  { args: ['result', 'last', '--timeout', '1h'], code: 0, printed: 'Whole.\n' },
  { args: ['watch', 'last'], code: 0, printed: '' },
  { args: ['result', 'last'], code: 1, printed: '' },
])(
  'an outage while "last" is looked up ends only a command that does not wait: $args',
  async ({ args, code, printed }, { folder, home }) => {
    const env = { SURF_HOME: home, SURF_SOCKET: join(folder, 'surf.sock') };
    let count = 0;
    const engine = createServer((link) =>
      readLines(link, () => {
        const result = { id: ID, response: 'Whole.' };
        writeLine(link, ++count === 1 ? { error: failure('redis_unavailable', 'Redis is down.') } : { result });
        link.end();
      }),
    ).listen(env.SURF_SOCKET);
    onTestFinished(() => void engine.close());
    await once(engine, 'listening');

    expect(await startSurf(args, { env }).done).toMatchObject({ code, stdout: printed });
    count = 0;
    expect((await (await connect({ env })).answer('last')).response).toBe('Whole.');
  },
);
