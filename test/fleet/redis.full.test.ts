import { execFileSync, spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { generate } from 'selfsigned';
import { expect } from 'vitest';
import { test } from '../cli/shell.ts';
import { startSurf } from '../support/cli.ts';
import { durableFlags, freePort, spawnRedis } from '../support/redis.ts';
import { startWorld } from '../support/world.ts';

const PASSWORD = 'p@ss/word#of:redis';

test('a Redis with a password and TLS runs rounds, and a wrong password or certificate is named', async ({
  folder,
  onTestFinished,
}) => {
  const pem = await generate([{ name: 'commonName', value: 'redis' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions: [{ name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] }],
  });
  const [cert, key] = [join(folder, 'cert.pem'), join(folder, 'key.pem')];
  writeFileSync(cert, pem.cert);
  writeFileSync(key, pem.private);
  const port = await freePort();
  const tls = ['--tls-port', String(port), '--tls-cert-file', cert, '--tls-key-file', key, '--tls-auth-clients', 'no'];
  const redis = await spawnRedis([...durableFlags, ...tls, '--requirepass', PASSWORD]);
  const env = {
    SURF_REDIS_URL: `rediss://:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}`,
    NODE_EXTRA_CA_CERTS: cert,
  };
  onTestFinished(redis.stop);
  const world = await startWorld({ env });
  onTestFinished(() => world.stop());

  async function refusals(home: string, change: object) {
    const options = { env: { ...env, ...change, SURF_HOME: join(folder, home) } };
    const replies = await Promise.all(['up', 'rounds'].map((command) => startSurf([command], options).done));
    await startSurf(['down'], options).done;
    return replies.map(({ stderr }) => stderr);
  }
  const [asked, config, doctor, untrusted, wrong] = await Promise.all([
    world.surf(['ask', 'Hello']),
    world.surf(['config']),
    world.surf(['doctor']),
    refusals('untrusting', { NODE_EXTRA_CA_CERTS: undefined }),
    refusals('forgetful', { SURF_REDIS_URL: env.SURF_REDIS_URL.replace('@', 'x@') }),
  ]);

  expect([asked.stdout, doctor.code]).toEqual(['You said: Hello\n', 0]);
  for (const said of untrusted) expect(said).toMatch(/^\[redis_unavailable\].+self.signed certificate/);
  for (const said of wrong) expect(said).toMatch(/^\[redis_unavailable\].+WRONGPASS/);
  expect([config.stdout, doctor.stdout, wrong, world.logTail(1000)].join()).not.toMatch(/word(#|%23)of/);
});

const compose = [['docker', 'compose'], ['docker-compose']].find(
  ([program, ...args]) => spawnSync(program!, [...args, 'version']).status === 0,
);

test('Compose reads compose.yaml as the Redis that these tests spawn, on loopback alone', ({ skip }) => {
  if (!compose) return skip('Docker Compose is not installed.');
  const file = resolve(import.meta.dirname, '../../compose.yaml');

  const args = [...compose.slice(1), '-f', file, 'config', '--format', 'json'];
  const { services } = JSON.parse(execFileSync(compose[0]!, args, { encoding: 'utf8' }));

  expect(services.redis).toMatchObject({
    command: ['redis-server', ...durableFlags],
    ports: [{ host_ip: '127.0.0.1', target: 6379 }],
    volumes: [{ type: 'volume', target: '/data' }],
  });
});
