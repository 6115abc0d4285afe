/** Names parted by white space, in any case. A `*` stands for any characters. */
function anyOf(names: string): RegExp {
  const forms = names
    .trim()
    .replaceAll('.', String.raw`\.`)
    .replaceAll('*', '.*')
    .replaceAll(/\s+/g, '|');
  return new RegExp(`^(${forms})$`, 'is');
}

const SECRET_FILE = anyOf(`
  .env* *.env *.tfvars *.tfvars.json *.tfstate *.tfstate.*
  *.pem *.key *.p8 *.p12 *.pfx *.ppk *.jks *.keystore *.kdbx id_rsa* id_dsa* id_ecdsa* id_ed25519*
  .git-credentials .htpasswd .netrc .npmrc .pgpass .pypirc`);
/** These name code that handles secrets as often as they name the secrets. */
const SECRET_UNLESS_CODE = anyOf('credentials* secrets* .credentials* .secrets* *.secret *.secrets');
const SECRET_FOLDER = anyOf('secrets .secrets credentials .credentials .aws .gnupg .kube .ssh');
const CODE =
  /\.([cm]?[jt]sx?|vue|svelte|py|rb|php|go|rs|java|kt|scala|swift|dart|exs?|cs|[ch](pp)?|cc|lua|tf|proto|html|s?css|mdx?|rst)$/i;
/** Templates and public keys are made to be shared. */
const SHARED = /[._-](example|sample|template)(\.\w+)?$|\.(dist|pub)$/i;

/** Whether a path says that its file holds a secret. Every folder in it counts, so give it from the project down. */
export function isSecretName(path: string): boolean {
  const folders = path.split('/');
  const name = folders.pop()!;
  if (SHARED.test(name)) return false;
  if (SECRET_FILE.test(name)) return true;
  return !CODE.test(name) && (SECRET_UNLESS_CODE.test(name) || folders.some((folder) => SECRET_FOLDER.test(folder)));
}

/** The same for a file that is in no project, of whose folders only the nearest counts. */
export const isSecretPath = (path: string): boolean => isSecretName(path.split('/').slice(-2).join('/'));
