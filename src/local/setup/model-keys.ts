import { chmod, mkdir, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { messageOf, SurfError } from '../../base/errors.ts';
import { reportingWriteErrors, sha256, writePrivately } from '../../base/files.ts';
import type { Client } from '../../client/index.ts';
import { hostedProviders, type KeyStatus } from '../../contract/setup/model-keys.ts';
import { makeHome } from '../../home/paths.ts';
import type { Settings } from '../../home/settings.ts';
import {
  accountSchema,
  credentialFile,
  findCredential,
  keySchema,
  typesafeChoiceFile,
  type HostedProvider,
} from '../../semantic/models/credentials.ts';
import type { LocalHandler } from '../handler.ts';

/** What stdin must hold for each provider: one line for each field of its file. */
const formats = {
  typesafe: [{ field: 'apiKey', name: 'key', schema: keySchema }],
  cloudflare: [
    { field: 'accountId', name: 'account id', schema: accountSchema },
    { field: 'apiToken', name: 'token', schema: keySchema },
  ],
};

/** The content of a provider's file, from the lines of stdin. No message quotes them. */
function recordOf(provider: HostedProvider, text: string): object {
  const fields = formats[provider];
  const refuse = (message: string): SurfError =>
    new SurfError('semantic_invalid_request', `${message} Nothing was stored.`, {
      hint: `Give the ${fields.map(({ name }) => name).join(', and on the next line the ')} on stdin. A variable may be unset.`,
    });
  const lines = text.split('\n').flatMap((line) => line.trim() || []);
  if (lines.length !== fields.length) throw refuse(`stdin has ${lines.length} lines of text, not ${fields.length}.`);
  const entries = fields.map(({ field, name, schema }, index) => {
    const flaw = schema.safeParse(lines[index]).error?.issues[0]?.message;
    if (flaw) throw refuse(`The ${name} ${flaw}.`);
    return [field, lines[index]] as const;
  });
  return { version: 1, ...Object.fromEntries(entries) };
}

async function store(provider: HostedProvider, text: string, { paths, configuration }: Client): Promise<void> {
  const [record, file] = [recordOf(provider, text), credentialFile(provider, configuration.settings)];
  await reportingWriteErrors(file, undefined, async () => {
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    await chmod(dirname(file), 0o700);
  });
  await writePrivately(file, `${JSON.stringify(record)}\n`);
  if (provider !== 'typesafe') return;
  makeHome(paths);
  await writePrivately(typesafeChoiceFile(paths.home), '');
}

async function clear(provider: HostedProvider, { paths, configuration }: Client): Promise<void> {
  const files = [credentialFile(provider, configuration.settings)];
  if (provider === 'typesafe') files.push(typesafeChoiceFile(paths.home));
  for (const file of files) await reportingWriteErrors(file, undefined, () => rm(file, { force: true }));
}

function statusOf(provider: HostedProvider, settings: Settings): KeyStatus {
  try {
    const found = findCredential(provider, settings);
    return found
      ? { source: found.source, fingerprint: `sha256:${sha256(found.key).slice(0, 12)}` }
      : { source: 'not-configured' };
  } catch (error) {
    return { source: 'not-configured', problem: messageOf(error) };
  }
}

/** Sets or clears a stored key, and reports the keys that are now in use. */
export const auth: LocalHandler<'semantic.auth'> = async ({ action, provider: named, secret = '' }, { client }) => {
  const { settings } = client.configuration;
  if (action === 'status')
    return Object.fromEntries((named ? [named] : hostedProviders).map((one) => [one, statusOf(one, settings)]));
  const provider = named ?? 'typesafe';
  await (action === 'set' ? store(provider, secret, client) : clear(provider, client));
  const status = statusOf(provider, settings);
  if (status.source === 'environment') client.warn('The key in the environment, or in config.json, is used instead.');
  return { [provider]: status };
};
