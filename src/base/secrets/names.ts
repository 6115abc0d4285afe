/** A case-insensitive pattern for any of these names, which are separated by white space. `*` is a wildcard. */
function anyOf(names: string): RegExp {
  const forms = names
    .trim()
    .replaceAll('.', String.raw`\.`)
    .replaceAll('*', '.*')
    .replaceAll(/\s+/g, '|');
  return new RegExp(`^(${forms})$`, 'is');
}

const SECRET_FILE = anyOf(`
  *.env *.tfvars *.tfvars.json *.tfstate *.tfstate.* .dev.vars
  *.pem *.key *.p8 *.p12 *.pfx *.pkcs12 *.ppk *.jks *.keystore *.keytab *.kdbx *.ovpn kubeconfig *.kubeconfig
  .dockercfg .git-credentials .htpasswd .my.cnf .netrc _netrc .npmrc .pgpass .pypirc .s3cfg .terraformrc .vault-token`);
/** Names of secret files that source files also have, such as `.env.ts`. */
const SECRET_UNLESS_CODE = anyOf(`
  .env.* .env-* .env_* .envrc* *.env.* id_rsa* id_dsa* id_ecdsa* id_ed25519* client_secret*.json`);
/** As in `secrets.yml`, `db.secret` and `db-secret.yaml`, but not `secretsmanager.json` or `rotate-secrets.sh`. */
const SECRET_WORD =
  /^\.?(secrets|credentials)([._-]|$)|\.secrets?$|(^|[._-])(secrets?|credentials)\.(json|ya?ml|toml|ini|properties|csv)$/i;
const SECRET_FOLDER = anyOf('secrets .secrets credentials .credentials .aws .gnupg .kube .ssh');
/** Source files and their usual neighbours. Shell scripts are left out, since `secrets.sh` usually sets secrets. */
const CODE = new RegExp(
  String.raw`(^(package|tsconfig)\.json|\.([cm]?[jt]sx?|vue|svelte|astro|pyi?|rb|erb|php|go|rs|java|kts?|scala|swift|dart` +
    String.raw`|exs?|erl|clj|hs|ml|zig|[cf]s|[ch](pp)?|cc|mm?|lua|tf|proto|graphql|sql|html|s?css|svg|snap|mdx?|rst|adoc))$`,
  'i',
);
/** Templates and public keys, which are made to be shared. */
const SHARED = /(^|[._-])(example|sample|template)(\.\w+)?$|\.(dist|tpl|tmpl|pub)$/i;
/** The suffix that an editor or a person gives to a backup copy. */
const BACKUP = /(~|\.(bak|backup|old|orig|save))$/i;

/** Whether a path marks its file as secret. Every folder in the path counts, so pass it relative to the project. */
export function isSecretName(path: string): boolean {
  const folders = path.split('/');
  const name = folders.pop()!.replace(BACKUP, '');
  if (SHARED.test(name)) return false;
  if (SECRET_FILE.test(name) || /(^|\/)\.docker\/config\.json$/.test(path)) return true;
  if (CODE.test(name)) return false;
  return SECRET_UNLESS_CODE.test(name) || SECRET_WORD.test(name) || folders.some((one) => SECRET_FOLDER.test(one));
}

/** Like `isSecretName`, for a file outside any project. Above its own folder only hidden ones count, such as `.aws`. */
export function isSecretPath(path: string): boolean {
  const names = path.split('/');
  return isSecretName(names.filter((name, at) => name.startsWith('.') || at >= names.length - 2).join('/'));
}
