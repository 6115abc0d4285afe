import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { render } from '../../machines/workflow/template.ts';
import { SurfError } from '../base/errors.ts';
import { readValidated } from '../base/json-file.ts';
import { MAX_OUTPUT_BYTES } from '../base/limits.ts';
import { findSecret } from '../base/secrets/check.ts';
import { isSecretName } from '../base/secrets/names.ts';
import { redactTokens } from '../base/secrets/redact.ts';
import { clientManifest, type ClientManifest } from '../contract/workflows/authoring.ts';
import { CLIENT_PROGRAM } from './client-program.ts';
import { credentialIn, isCredentialHeader, MANIFEST_FILE, PROGRAM_FILE, variablesOf } from './client.ts';

const RUN_MS = 30_000;
const SAMPLE_REPLY = 'surf-sample-reply';

type Variables = Record<string, string | undefined>;

export function readManifest(folder: string): ClientManifest {
  const manifest = readValidated(join(folder, MANIFEST_FILE), clientManifest);
  if (!manifest) throw new SurfError('input_unreadable', `${folder} has no ${MANIFEST_FILE}.`);
  return manifest;
}

/** Refuses a client that has a credential in its request, or in any file at the top of its folder. */
export async function assertNoCredential({ endpoint, args }: ClientManifest, folder: string): Promise<void> {
  const refuse = (where: string, what: string): never => {
    throw new SurfError('bad_client', `${where} holds ${what}.`, {
      hint: 'Take it out, and give it through a variable that "authInputs" names.',
    });
  };
  const inUrl = await credentialIn(endpoint.url);
  if (inUrl) refuse("The client's address", inUrl);
  for (const [name, value] of Object.entries(endpoint.headers))
    if (await isCredentialHeader(name, value)) refuse(`The client's header ${name}`, 'a credential');
  for (const [name, { env, default: initial }] of Object.entries(args))
    if (initial && (env || (await credentialIn(`?${name}=${initial}`))))
      refuse(`The default of ${name}`, 'a credential');
  for (const name of readdirSync(folder)) {
    const file = join(folder, name);
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.size > MAX_OUTPUT_BYTES) continue;
    const text = readFileSync(file, 'utf8');
    if (text === CLIENT_PROGRAM) continue;
    const hasToken = name !== MANIFEST_FILE && redactTokens(text, (value) => /^["'].*\d/.test(value)) !== text;
    const found = isSecretName(name) || hasToken ? 'a token or a password' : await findSecret(text);
    if (found) refuse(file, found);
  }
}

/** Runs a client with only these variables, and returns what it printed. */
function run(folder: string, flags: string[], env: Variables, signal: AbortSignal): Promise<string> {
  const options = { env, signal, timeout: RUN_MS, killSignal: 'SIGKILL', maxBuffer: MAX_OUTPUT_BYTES } as const;
  return new Promise((resolve, reject) => {
    execFile(process.execPath, [join(folder, PROGRAM_FILE), ...flags], options, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      const why = error.killed
        ? `It did not end within ${RUN_MS / 1000} s.`
        : stderr.trim().slice(0, 500) || error.message;
      const hint = error.code === 2 ? 'Give each argument as --arg NAME=VALUE, and set its variables.' : undefined;
      reject(new SurfError('bad_client', `The client failed: ${redactTokens(why)}`, { hint }));
    });
  });
}

/** Runs a client with sample values against a server on loopback, and checks what it sends and prints. */
export async function rehearse(manifest: ClientManifest, folder: string, signal: AbortSignal): Promise<string> {
  const { endpoint, args, authInputs, extract } = manifest;
  const sampleOf = (name: string): string => `sample ${name}&=/?#`;
  const path = extract?.match(/[^.[\]]+/g) ?? [];
  const reply = path.reduceRight<unknown>((inner, name) => ({ [name]: inner }), SAMPLE_REPLY);
  const received: IncomingMessage[] = [];
  const server = createServer((request, response) => {
    received.push(request);
    response.end(path.length > 0 ? JSON.stringify(reply) : SAMPLE_REPLY);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const env = {
    SURF_CLIENT_ORIGIN: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    ...Object.fromEntries(variablesOf(manifest).map((variable) => [variable.env, sampleOf(variable.env)])),
  };
  const flags = Object.entries(args).flatMap(([name, arg]) => (arg.env ? [] : `--${name}=${sampleOf(name)}`));
  const stdout = await run(folder, flags, env, signal).finally(() => server.close().closeAllConnections());

  // What it should have sent is worked out as a playbook would, which shares no code with the client.
  const scope = { lookup: (name: string) => ({ value: sampleOf(args[name]?.env ?? name) }) };
  const { pathname, search } = new URL(render(endpoint.url, scope, 'url') as string);
  const [request] = received;
  const headers = [
    ...Object.entries(endpoint.headers).map(([name, value]) => [name, render(value, scope) as string] as const),
    ...authInputs.map(({ header, env: variable }) => [header, sampleOf(variable)] as const),
  ];
  const checks: [what: string, wanted: unknown, found: unknown][] = [
    ['number of requests', 1, received.length],
    ['method', endpoint.method, request?.method],
    ['address', pathname + search, request?.url],
    [
      'body',
      undefined,
      request?.headers['transfer-encoding'] ?? (Number(request?.headers['content-length']) || undefined),
    ],
    ...headers.map(([name, value]): (typeof checks)[number] => [
      `header ${name}`,
      value,
      request?.headers[name.toLowerCase()],
    ]),
    ['output', endpoint.method === 'HEAD' ? '' : SAMPLE_REPLY, stdout.trim()],
  ];
  const [what, wanted, found] = checks.find(([, one, other]) => one !== other) ?? [];
  if (what)
    throw new SurfError(
      'bad_client',
      `The client's ${what} is ${JSON.stringify(found)}, not ${JSON.stringify(wanted)}.`,
    );
  return stdout;
}

/** Runs a client against its site, with the caller's values of the variables that it declares. */
export function callLive(
  manifest: ClientManifest,
  folder: string,
  pairs: string[],
  signal: AbortSignal,
): Promise<string> {
  const names = [...variablesOf(manifest).map(({ env }) => env), 'NODE_EXTRA_CA_CERTS'];
  const env = Object.fromEntries(names.map((name) => [name, process.env[name]]));
  return run(
    folder,
    pairs.map((pair) => `--${pair}`),
    env,
    signal,
  );
}
