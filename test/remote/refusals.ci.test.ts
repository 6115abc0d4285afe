import { once } from 'node:events';
import { chmodSync, copyFileSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { connect, createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { createServer as createTlsServer } from 'node:tls';
import glob from 'fast-glob';
import { generate } from 'selfsigned';
import { expect, onTestFinished } from 'vitest';
import { Connection } from '../../src/client/remote/connection.ts';
import { exchangeWithHost } from '../../src/client/remote/exchange.ts';
import { build } from '../../src/contract/protocol.ts';
import { HANDSHAKE_MS, MAX_FRAME_CHARS } from '../../src/contract/remote-protocol.ts';
import { makeIdentity } from '../../src/home/remote-identity.ts';
import { loadConfiguration } from '../../src/home/settings.ts';
import { testWith } from '../support/fixtures.ts';
import { authorizedClient, listening, portOf, type RemoteClient } from '../support/remote.ts';

const test = testWith({ env: listening });

const codeOf = async (client: RemoteClient, args: string[], env = {}) =>
  (await client.surf([...args, '--json'], { env })).json.error?.code;

/** A request as the client's code would send it, but for what the test changes. */
async function request(client: RemoteClient, command: string, input: object, claims = {}): Promise<any> {
  const { settings } = await loadConfiguration(client.env);
  return exchangeWithHost(settings, { command, input, caller: { build, settings: {}, ...claims } }, () => {}, {});
}

async function addressOf(server: Server): Promise<string> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

test("a credential that is open, damaged, another's or for another host is refused by name", async ({ world }) => {
  using client = await authorizedClient(world);
  const [good, stranger] = [JSON.parse(readFileSync(client.credential, 'utf8')), await makeIdentity()];
  const SURF_REMOTE_CREDENTIAL = join(client.folder, 'changed.json');
  const codeWith = (changes: object, mode = 0o600) => {
    writeFileSync(SURF_REMOTE_CREDENTIAL, JSON.stringify({ ...good, ...changes }));
    chmodSync(SURF_REMOTE_CREDENTIAL, mode);
    // That variable turns off Node's own checks, and must not turn off ours.
    return codeOf(client, ['status'], { SURF_REMOTE_CREDENTIAL, NODE_TLS_REJECT_UNAUTHORIZED: '0' });
  };

  expect(statSync(client.credential).mode & 0o777).toBe(0o600);
  expect(await codeWith({})).toBeUndefined();
  expect(await codeWith({}, 0o644)).toBe('bad_credential');
  expect(await codeWith({ key: stranger.key })).toBe('bad_credential');
  expect(await codeWith({ host_certificate: '' })).toBe('bad_credential');
  expect(await codeWith(stranger)).toBe('credential_refused');
  expect(await codeWith({ host_certificate: stranger.certificate })).toBe('host_mismatch');

  const again = (label: string, file: string) => world.surf(['remote', 'authorize', label, '--output', file]);
  expect((await again(client.label, 'new.json')).stderr).toContain('is in use');
  expect((await again('other', client.credential)).stderr).toContain('already exists');
  expect((await world.surf(['remote', 'list', '--json'])).json).toMatchObject({
    clients: expect.arrayContaining([expect.objectContaining({ label: client.label, scope: 'full' })]),
    listener: { address: `127.0.0.1:${portOf(world)}` },
  });
});

test('stalled handshakes are given up at both ends, and a flood of them leaves room for the local socket', async ({
  world,
}) => {
  using client = await authorizedClient(world);
  const SURF_REMOTE = await addressOf(createServer((socket) => socket.on('error', () => {}).resume()));
  const stalled = codeOf(client, ['status'], { SURF_REMOTE });
  const { settings } = await loadConfiguration(client.env);
  const floodedAt = performance.now();
  const flood = Array.from({ length: 100 }, () => connect(portOf(world), '127.0.0.1').resume());
  const closed = flood.map((socket) => new Promise((resolve) => socket.on('error', () => {}).on('close', resolve)));

  await Promise.all(flood.map((socket) => once(socket, 'connect').catch(() => {})));
  const isLetIn = await Connection.open(settings).then(
    ([connection]) => (connection.close(), true),
    () => false,
  );
  // One more from this address gets in only once the flood's time is up, as it may be on a slow machine.
  expect(isLetIn && performance.now() - floodedAt < HANDSHAKE_MS).toBe(false);
  expect((await world.surf(['status'])).code).toBe(0);
  await Promise.all(closed);
  expect(await stalled).toBe('handshake_timeout');
  expect(await codeOf(client, ['status'])).toBeUndefined();
});

test('a client that holds too many connections, or sends too long a line, is told so', async ({ world }) => {
  using client = await authorizedClient(world);
  const { settings } = await loadConfiguration(client.env);
  const held: Connection[] = [];
  onTestFinished(() => held.forEach((connection) => connection.close()));
  while (held.length < 64) held.push((await Connection.open(settings))[0]);
  await expect(Connection.open(settings)).rejects.toMatchObject({ code: 'remote_busy' });

  const reply = new Promise((resolve) => (held[0]!.listener = resolve));
  held[0]!.send({ long: 'x'.repeat(MAX_FRAME_CHARS + 2 ** 20) } as never);
  expect(await reply).toMatchObject({ refused: { code: 'request_too_large' } });
  await expect(request(client, 'js', { code: 'x'.repeat(MAX_FRAME_CHARS) })).rejects.toMatchObject({
    code: 'request_too_large',
  });
});

test("a file that is too large, or a path that leaves the client's folder, is refused and leaves nothing", async ({
  world,
}) => {
  using client = await authorizedClient(world, 'rounds');
  const put = { path: 'space/a', draft: 'abcdefgh', bytes: 1, offset: 0, base64: 'eA==' };
  const refusalOf = async (...args: [string, object, object?]) => (await request(client, ...args)).error?.code;
  writeFileSync(join(client.folder, 'huge'), '');
  truncateSync(join(client.folder, 'huge'), 2 ** 30 + 1);

  expect(await codeOf(client, ['restore', 'huge'])).toBe('file_too_large');
  expect(await refusalOf('transfer.put', { ...put, bytes: 2 ** 30 + 1 })).toBe('file_too_large');
  expect(await refusalOf('transfer.put', { ...put, offset: 5, bytes: 6 })).toBe('engine_unavailable');
  for (const path of ['../a', 'space/../../a', join(world.folder, 'a')]) {
    expect(await refusalOf('transfer.put', { ...put, path })).toBe('path_escapes');
    expect(await refusalOf('transfer.get', { path, offset: 0 })).toBe('path_escapes');
    expect(await refusalOf('transfer.release', { space: path, versions: {} })).toBe('path_escapes');
  }
  expect(glob.sync('**', { cwd: join(world.paths.remote, 'files'), dot: true })).toEqual([]);
});

test("only the scope full reaches the host's files, whatever a request claims", async ({ world, prompt }) => {
  using client = await authorizedClient(world, 'rounds');
  using reader = await authorizedClient(world, 'read');
  const file = join(world.folder, 'private.txt');
  const full = { label: 'owner', scope: 'full' };
  writeFileSync(file, prompt);
  copyFileSync(file, join(reader.folder, 'own.txt'));

  for (const args of [
    ['ask', '--input', `remote:${file}`],
    ['ask', prompt, '--file', `remote:${file}`],
    ['ask', prompt, '--output', `remote:${file}`],
    ['do', `ask --input remote:${file}`],
    ['logs'],
  ])
    expect(await codeOf(client, args), args.join(' ')).toBe('out_of_scope');
  const claims = { credential: full, actsFor: full, via: 'workflow' };
  expect((await request(client, 'backup', { file }, claims)).error.code).toBe('out_of_scope');
  expect(await codeOf(reader, ['restore', 'own.txt'])).toBe('out_of_scope');
  expect(await codeOf(reader, ['rounds'])).toBeUndefined();
  expect(await codeOf(client, ['down'])).toBe('host_only');
  expect([world.sends(prompt), readFileSync(file, 'utf8')]).toEqual([[], prompt]);
});

test('the TLS flags reach the host through a proxy that ends TLS, which sees nothing', async ({ world }) => {
  using client = await authorizedClient(world);
  const { private: key, cert } = await generate([{ name: 'commonName', value: 'surf.example' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions: [{ name: 'subjectAltName', altNames: [{ type: 2, value: 'surf.example' }] }],
  });
  let seen = '';
  const proxy = createTlsServer({ key, cert }, (near: Socket) => {
    const far = connect(portOf(world), '127.0.0.1');
    for (const socket of [near, far]) socket.on('error', () => {}).on('data', (chunk) => (seen += chunk));
    near.pipe(far).pipe(near);
  });
  writeFileSync(join(client.folder, 'ca.pem'), cert);
  const flags = ['--remote', await addressOf(proxy), '--remote-tls'];
  const trusting = [...flags, '--remote-tls-ca', 'ca.pem', '--remote-tls-server-name'];

  expect(await codeOf(client, [...trusting, 'surf.example', 'providers'])).toBeUndefined();
  expect(seen.length).toBeGreaterThan(1000);
  expect(seen).not.toContain('providers');
  expect(await codeOf(client, [...trusting, 'other.example', 'providers'])).toBe('host_mismatch');
  expect(await codeOf(client, [...flags, 'providers'])).toBe('host_mismatch');
});
