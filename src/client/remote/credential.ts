import { X509Certificate } from 'node:crypto';
import { lstatSync, readFileSync } from 'node:fs';
import { createSecureContext, type SecureContext } from 'node:tls';
import { causeOf, SurfError } from '../../base/errors.ts';
import { parseJson } from '../../base/json-lines.ts';
import { shellQuote } from '../../base/shell-quote.ts';

/** The file that `surf remote authorize` writes. The key and both certificates are in PEM. */
export interface Credential {
  version: 1;
  label: string;
  key: string;
  certificate: string;
  host_certificate: string;
}

const MAX_BYTES = 64 * 1024;

function readCredential(file: string): Credential {
  const stats = lstatSync(file);
  if (stats.isSymbolicLink()) throw new Error('it is a link; name the file itself');
  if (!stats.isFile() || stats.size > MAX_BYTES) throw new Error('it is not a credential');
  // Windows has no such modes. There, a file in the user's profile is theirs alone.
  if (process.platform !== 'win32' && (stats.mode & 0o077) !== 0)
    throw new SurfError('bad_credential', `Other users can open the credential ${file}.`, {
      hint: `Run: chmod 600 ${shellQuote(file)}`,
    });
  const credential = parseJson(readFileSync(file, 'utf8').trimStart()) as Partial<Credential> | undefined;
  const parts = [credential?.key, credential?.certificate, credential?.host_certificate];
  if (credential?.version !== 1 || !parts.every((part) => String(part).startsWith('-----BEGIN ')))
    throw new Error('it is not a credential that this surf made');
  return credential as Credential;
}

/** The TLS settings that prove this client, and the one certificate that its host may show. */
export function loadCredential(file: string | null): { secureContext: SecureContext; host: X509Certificate } {
  if (!file)
    throw new SurfError(
      'bad_credential',
      '--remote needs a credential: --remote-credential or SURF_REMOTE_CREDENTIAL.',
    );
  try {
    const { key, certificate: cert, host_certificate } = readCredential(file);
    // No CA is trusted. Naming any, even the host's own certificate, makes Node parse all its roots, which takes 18 ms.
    const secureContext = createSecureContext({ key, cert, ca: [], minVersion: 'TLSv1.3' });
    return { secureContext, host: new X509Certificate(host_certificate) };
  } catch (error) {
    if (error instanceof SurfError) throw error;
    throw new SurfError('bad_credential', `The credential ${file} cannot be used: ${causeOf(error)}.`);
  }
}
