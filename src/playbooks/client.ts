import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { placeholdersIn } from '../../machines/workflow/template.ts';
import { SurfError } from '../base/errors.ts';
import { writeFileSet } from '../base/files.ts';
import { findSecret } from '../base/secrets/check.ts';
import { isSecretField, REDACTED, redactUrl } from '../base/secrets/redact.ts';
import { shellQuote } from '../base/shell-quote.ts';
import { build } from '../contract/protocol.ts';
import { clientManifest, type ClientManifest } from '../contract/workflows/authoring.ts';
import { CLIENT_PROGRAM } from './client-program.ts';
import { isReadMethod } from './requests.ts';
import { namesIn } from './templates.ts';

export const MANIFEST_FILE = 'surf-client.json';
export const PROGRAM_FILE = 'client.mjs';

/** A read's request, from a recording or a playbook. Its texts are templates. */
export interface ClientSource {
  playbook: string;
  op: string;
  /** Where it comes from, for the manifest. */
  source: string;
  method: string;
  url: string;
  headers: Record<string, string>;
  pick?: string;
  declared: Record<string, { secret?: boolean; default?: unknown } | undefined>;
}

const variableFor = (playbook: string, name: string): string =>
  `${playbook}_${name}`.toUpperCase().replaceAll(/\W/g, '_').replace(/^\d/, '_$&');

/** What is wrong with a template that has a credential written into it, if it has one. */
export async function credentialIn(template: string): Promise<string | undefined> {
  const bare = template.replaceAll(/%\{[\w-]+\}/g, '');
  return redactUrl(bare) === bare ? findSecret(bare) : 'a token or a password';
}

/** Whether a header's value must come from the environment. */
export const isCredentialHeader = async (name: string, value: string): Promise<boolean> =>
  value === REDACTED || isSecretField(name, value) || !!(await credentialIn(value));

export async function manifestOf(from: ClientSource): Promise<ClientManifest> {
  const { playbook, op, source, method, url, pick = null, declared } = from;
  const unfit = (why: string): SurfError =>
    new SurfError('bad_client', `No client can be made of ${playbook} ${op}: ${why}.`, {
      hint: `Run it in the browser: surf use ${playbook} ${op}`,
    });
  if (!isReadMethod(method))
    throw new SurfError('not_a_read', `A ${method} request may change something, so it gets no client.`, {
      hint: `Run it in the browser: surf use ${playbook} ${op}`,
    });
  const found = await credentialIn(url);
  if (found) throw unfit(`its address holds ${found}`);

  const headers: Record<string, string> = {};
  const authInputs: ClientManifest['authInputs'] = [];
  for (const [header, value] of Object.entries(from.headers)) {
    // A page sends all of its cookies, whether or not the request needs one. The same may hold for a header of its own.
    const required = /^authorization$/i.test(header);
    if (await isCredentialHeader(header, value))
      authInputs.push({ env: variableFor(playbook, header), header, required });
    else headers[header] = value;
  }
  const written = [url, ...Object.values(headers)].flatMap(placeholdersIn).map((one) => one.written);
  const complex = written.find((placeholder) => !/^%\{[\w-]+\}$/.test(placeholder));
  if (complex) throw unfit(`${complex} is more than an argument's name`);
  const args = namesIn([url, headers]).map((name) => {
    const { secret, default: initial } = declared[name] ?? {};
    const fixed = typeof initial === 'object' || initial === undefined ? {} : { default: String(initial as string) };
    return [name, secret ? { env: variableFor(playbook, name) } : fixed] as const;
  });
  const { data, error } = clientManifest.safeParse({
    version: 1,
    generator: `surf ${build.version}`,
    ...({ source, playbook, op, effect: 'read' } as const),
    endpoint: { method: method.toUpperCase(), url, headers },
    args: Object.fromEntries(args),
    extract: pick,
    authInputs,
    verificationCommand: 'surf pb client verify .',
    noEmbeddedSecrets: true,
  });
  if (!data) throw unfit(`${error.issues[0]!.path.join('.')}: ${error.issues[0]!.message}`);
  return data;
}

/** The variables that a client reads, each with whether it must be set. */
export const variablesOf = ({ args, authInputs }: ClientManifest): { env: string; required: boolean }[] => [
  ...authInputs,
  ...Object.values(args).flatMap(({ env }) => (env ? { env, required: true } : [])),
];

export function usageOf(manifest: ClientManifest, folder: string): string {
  const variables = variablesOf(manifest).map(({ env, required }) => (required ? `${env}=…` : `[${env}=…]`));
  const flags = Object.entries(manifest.args).flatMap(([name, { env, default: initial }]) =>
    env ? [] : initial === undefined ? `--${name} …` : `[--${name} …]`,
  );
  return [...variables, 'node', shellQuote(join(folder, PROGRAM_FILE)), ...flags].join(' ');
}

/** Writes a client's files. It replaces an earlier client, but nothing else unless `force` says so. */
export async function writeClient(manifest: ClientManifest, folder: string, force: boolean): Promise<void> {
  const asJson = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;
  const fixed: [string, string][] = [
    [join(folder, PROGRAM_FILE), CLIENT_PROGRAM],
    [
      join(folder, 'package.json'),
      asJson({ private: true, type: 'module', scripts: { start: `node ${PROGRAM_FILE}` } }),
    ],
  ];
  const [taken] = fixed.find(([file, text]) => existsSync(file) && readFileSync(file, 'utf8') !== text) ?? [];
  if (taken && !force)
    throw new SurfError('output_unwritable', `${taken} is there already, and differs.`, {
      hint: 'Name another folder or, to replace it, add --force.',
    });
  await writeFileSet([...fixed, [join(folder, MANIFEST_FILE), asJson(manifest)]]);
}
