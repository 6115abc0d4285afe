/** Names, in any case, of files that are not sent without `--allow-sensitive`. */
const secretNames = [
  '.env*',
  '*.pem',
  '*.key',
  '*.p12',
  '*.pfx',
  'id_rsa*',
  'id_dsa*',
  'id_ecdsa*',
  'id_ed25519*',
  'credentials*',
  'secrets*',
  '.git-credentials',
  '.netrc',
  '.npmrc',
  '.pgpass',
  '.pypirc',
];

const forms = secretNames.map((name) => name.replaceAll('.', String.raw`\.`).replace('*', '.*'));
const SECRET_NAME = new RegExp(`^(${forms.join('|')})$`, 'is');

export const isSecretName = (path: string): boolean => SECRET_NAME.test(path.slice(path.lastIndexOf('/') + 1));
