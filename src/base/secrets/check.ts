import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { SurfError } from '../errors.ts';
import { MAX_FILE_BYTES } from '../limits.ts';
import { isSecretName, isSecretPath } from './names.ts';
import { shellQuote } from '../shell-quote.ts';
import { mayHoldSecret } from './prefilter.ts';

/** The flags that let a secret be sent. */
export interface Consent {
  allow_sensitive?: boolean;
  allow_file?: string[];
}

/** A path with its links resolved, or `-` for stdin. MCP and workflows make every path absolute, a lone dash too. */
function realPathOf(path: string): string {
  if (path === '-' || path.endsWith('/-')) return '-';
  return existsSync(path) ? realpathSync(path) : path;
}

export const isAllowed = (path: string, { allow_sensitive, allow_file = [] }: Consent): boolean =>
  !!allow_sensitive || allow_file.some((allowed) => realPathOf(allowed) === realPathOf(path));

/** The paths above a file's first hunk in a unified diff, without quotes or a time. */
const DIFF_PATHS = /^--- "?([^\t"\r\n]+).*\r?\n\+\+\+ "?([^\t"\r\n]+).*\r?\n@@ /gm;

/** A diff shows a file's lines, so that file's name counts as it would if it were sent itself. */
function secretFileInDiff(text: string): string | undefined {
  const paths = text.includes('+++ ') ? [...text.matchAll(DIFF_PATHS)].flatMap((match) => match.slice(1)) : [];
  const path = paths.find(isSecretName);
  return path && `a diff of ${path.replace(/^[ab]\//, '')}, which has the name of a secret`;
}

/** The first secret in a text, as its kind and place. The scanner is loaded only for a text that may hold one. */
export const findSecret = async (text: string): Promise<string | undefined> =>
  secretFileInDiff(text) ?? (mayHoldSecret(text) ? (await import('./scanner.ts')).scan(text) : undefined);

/** A file's text. Empty for a binary file, and for one that cannot be uploaded anyway. */
async function textIn(path: string): Promise<string> {
  const stats = statSync(path);
  const { decodeLoosely, isBinaryFile } = await import('../text.ts');
  return !stats.isFile() || stats.size > MAX_FILE_BYTES || isBinaryFile(path) ? '' : decodeLoosely(readFileSync(path));
}

/** Why a file must not be uploaded, if it must not. An unreadable file passes here, and fails when it is read. */
export async function secretIn(path: string, name = path): Promise<string | undefined> {
  if (isSecretPath(name) || isSecretPath(realPathOf(path))) return 'has the name of a secret, or links to one';
  const text = await textIn(path).catch(() => '');
  const found = text && (await findSecret(text));
  return found ? `holds ${found}` : undefined;
}

/** Refuses to upload a file that has a secret in its name or content, unless the caller allowed it. */
export async function assertNoSecrets(
  { file = [], ...consent }: Consent & { file?: string[] },
  hint?: string,
): Promise<void> {
  for (const path of file) {
    const why = !isAllowed(path, consent) && (await secretIn(path));
    if (why) throw new SurfError('sensitive_blocked', `${path} ${why}.`, { hint });
  }
}

/** Refuses text that has a secret, such as stdin's or a prompt file's. `path` is how `--allow-file` names it. */
export async function assertNoSecretText(text: string, name: string, path: string, consent: Consent): Promise<void> {
  const found = !isAllowed(path, consent) && (await findSecret(text));
  if (found)
    throw new SurfError('sensitive_blocked', `${name} holds ${found}.`, {
      hint: `Take it out, or read it through and add: --allow-file ${shellQuote(path)}`,
    });
}
