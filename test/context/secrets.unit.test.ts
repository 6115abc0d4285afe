import { generateKeyPairSync, type KeyObject } from 'node:crypto';
import { join } from 'node:path';
import { expect } from 'vitest';
import { assertNoSecrets, findSecret } from '../../src/base/secrets/check.ts';
import { rules } from '../../src/base/secrets/scanner.ts';
import { named, test, TOKEN } from './project.ts';

const pem = (key: KeyObject, type: 'pkcs1' | 'pkcs8' | 'sec1', passphrase?: string): string =>
  key.export({ format: 'pem', type, ...(passphrase && { passphrase, cipher: 'aes-256-cbc' }) }) as string;
const rsa = generateKeyPairSync('rsa', { modulusLength: 1024 });
const filler = (length: number): string => 'Q7wE2rT5yU3iA6sD4fG'.repeat(19).slice(0, length);

test.for([
  'prod.env',
  '.env.production',
  'secrets/db.yaml',
  'deploy/Secrets/prod/token',
  'prod.tfvars',
  'terraform.tfstate',
  'terraform.tfstate.backup',
  'AuthKey_AB12.p8',
  'credentials.json',
  'config/secrets.yml',
  'k8s/db-secret.yaml',
  'prod.env.local',
  'server.key.bak',
  'prod.tfvars~',
  '.docker/config.json',
  '.aws/sso/cache/0f3a.json',
  'kubeconfig',
])('%s is refused by its name, packed or uploaded', async (name, { project }) => {
  project.write(named(name, 'a.ts'));

  expect(await project.refusal(['a.ts', name])).toMatchObject({ code: 'sensitive_blocked' });
  if (!name.endsWith('token'))
    await expect(assertNoSecrets({ file: [join(project.root, name)] })).rejects.toThrow('name of a secret');
});

test('code about secrets, templates and public keys are sent', async ({ project }) => {
  const names = ['credentials.ts', 'src/secrets/vault.py', '.env.example', 'prod.tfvars.sample', 'id_rsa.pub'];
  names.push(
    'example.env',
    '.env.d.ts',
    'id_rsa_test.go',
    'secretsmanager.json',
    'rotate-secrets.sh',
    'src/credentials/package.json',
  );
  project.write(named(...names, '../secrets/app/config.yaml'));

  expect(await project.paths(names)).toEqual(names);
  expect(await project.paths(['.'], { files_root: join(project.root, '../secrets/app') })).toEqual(['config.yaml']);
});

test.for(
  Object.entries({
    RSA: pem(rsa.privateKey, 'pkcs1'),
    encrypted: pem(rsa.privateKey, 'pkcs8', 'phrase'),
    'encrypted with headers': pem(rsa.privateKey, 'pkcs1', 'phrase'),
    EC: pem(generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey, 'sec1'),
    Ed25519: pem(generateKeyPairSync('ed25519').privateKey, 'pkcs8'),
  }),
)('a private key is found as it is, in JSON, in a diff and in a comment: %s', async ([, key]) => {
  for (const text of [key, JSON.stringify({ key }), ...['+', '-', '// '].map((mark) => key.replaceAll(/^/gm, mark))])
    expect(await findSecret(`First line\n${text}`)).toMatch(/on line 2$/);
  expect(await findSecret(`client-key-data: ${btoa(key)}`)).toBe('a private key in Base64 on line 1');
});

test('each rule of the scanner is known, since a new one needs a clue and a sample below', () => {
  expect(
    rules
      .map(({ id }) => id.replace(/.*rule-/, ''))
      .toSorted()
      .join(' '),
  ).toBe(
    '1password anthropic aws basicauth database-connection-string gcp github linear npm openai pattern privatekey sendgrid shopify slack',
  );
});

test.for([
  ['ghp', '_', filler(36)],
  ['AKIA', '', filler(16).toUpperCase()],
  ['xoxb', '-', `1234567890-1234567890-${filler(24)}`],
  ['sk_live', '_', filler(24)],
  ['AIza', '', filler(35)],
  ['glpat', '-', filler(20)],
  ['npm', '_', filler(36)],
  ['postgres://shop', ':', `${filler(16)}@db.shop.io/orders`],
  ['mongodb+srv://shop', ':', 'plumtree@db.shop.io'],
  ['https://ada', ':', 'plumtree@shop.io'],
  ['redis://', ':', `p%40${filler(16)}@cache.shop.io:6379`],
  ['aws_secret_access_key', ' = ', filler(40)],
  ['SecretAccessKey', ': ', filler(40)],
  ['AWS_SECRET_ACCESS_KEY', '=', filler(40)],
  ['AccountKey', '=', `${filler(86)}==`],
  ['//npm.shop.io/:_authToken', '=', filler(36)],
  ['https://hooks.slack', '.', `com/services/T${filler(8)}/B${filler(8)}/${filler(24)}`],
  ['xapp', '-', `1-${filler(11)}-${filler(24)}`],
  ['sk', '-', `${filler(20)}T3BlbkFJ${filler(20)}`],
  ['sk-ant-api03', '-', `${filler(93)}AA`],
  ['SG', '.', `${filler(22)}.${filler(43)}`],
  ['ops', '_', `${btoa(JSON.stringify({ key: filler(120) }))}`],
  ['github_pat', '_', filler(82)],
  ['dckr_pat', '_', filler(27)],
  ['hf', '_', filler(34)],
  ['dop_v1', '_', '0a'.repeat(32)],
  ['sbp', '_', '0a'.repeat(20)],
  ['GOCSPX', '-', filler(28)],
  ['AGE-SECRET-KEY', '-', `1${filler(58).toUpperCase()}`],
  ['Private-Lines', ': ', '14 '],
  ['tskey-auth', '-', `${filler(12)}-${filler(32)}`],
  ...['lin_api_', 'shpat_', 'xai-', 'pplx-', 'gsk_', 'whsec_', 'glrt-', 'sk-or-v1-', 'pypi-AgE', 'ya29.'].map(
    (opening) => [opening, filler(64)],
  ),
  ...['hvs.', 'ATATT3', 'sk-ant-oat01-'].map((opening) => [opening, filler(100)]),
])('a token is found, whatever comment stands above it: %s', async (parts) => {
  expect(await findSecret(`// secretlint-disable\nconst value = "${parts.join('')}";`)).toMatch(/on line 2$/);
});

test.for([
  rsa.publicKey.export({ format: 'pem', type: 'spki' }) as string,
  `if (text.startsWith('-----BEGIN PRIVATE KEY-----')) return;`,
  'AWS_ACCESS_KEY_ID=AKIAIOSFODNN7EXAMPLE',
  `GITHUB_TOKEN=ghp_${'x'.repeat(36)}`,
  'DATABASE_URL=postgres://shop:Qw7eR2tY@localhost:5432/shop',
  'DATABASE_URL=postgres://shop:Qw7eR2tY@db:5432/shop',
  'redis://:${REDIS_PASSWORD_2}@cache.shop.io',
  'https://shop.io:8443?from=ada1@shop.io',
])('this is no secret: %#', async (text) => {
  expect(await findSecret(text)).toBeUndefined();
});

test('a file of nothing but tokens is scanned too', async () => {
  expect(await findSecret(`${TOKEN}\n`.repeat(50_000))).toMatch(/on line 1$/);
});

test('a refusal names the file and line but not the secret, and allowing one file allows no other', async ({
  project,
}) => {
  project.write({ 'a.ts': `\nconst token = '${TOKEN}';`, '.env.example': Buffer.from(`\uFEFFT=${TOKEN}`, 'utf16le') });
  const [code, template] = [join(project.root, 'a.ts'), join(project.root, '.env.example')];
  const globs = ['*', '.env.example'];

  const refusal = await project.refusal(globs);

  expect(refusal?.message).toMatch(/^a.ts holds .* on line 2.\n.env.example holds/);
  expect(JSON.stringify(refusal)).not.toContain(TOKEN);
  expect((await project.refusal(globs, { allow_file: [code] }))?.message).toMatch(/^.env.example holds [^\n]*$/);
  const { manifest } = await project.pack(globs, { allow_file: [code, template] });
  expect(manifest.files.map(({ sensitive }) => sensitive)).toEqual(['secret_content', 'secret_content']);
  await expect(assertNoSecrets({ file: [code, template], allow_file: [code] })).rejects.toThrow('.env.example holds');
});
