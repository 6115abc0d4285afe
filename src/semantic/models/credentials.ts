import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { SurfError } from '../../base/errors.ts';
import { readValidated } from '../../base/json-file.ts';
import type { hostedProviders } from '../../contract/setup/model-keys.ts';
import type { Settings } from '../../home/settings.ts';

export type HostedProvider = (typeof hostedProviders)[number];

export interface Credential {
  source: 'environment' | 'shared-store' | 'stored';
  key: string;
  /** Cloudflare's only. */
  accountId?: string;
}

/** A key goes in a header, so it is printable ASCII with no spaces. */
export const keySchema = z.string().regex(/^[!-~]{1,4096}$/, 'must be one word of at most 4096 ASCII characters');
export const accountSchema = z.string().regex(/^[\da-f]{32}$/i, 'must be 32 hex digits');

const typesafeFile = z.object({ version: z.literal(1), apiKey: keySchema });
const cloudflareFile = z.object({ version: z.literal(1), accountId: accountSchema, apiToken: keySchema });

/** Where a provider's key is stored. TypeSafe's file is shared with its other clients. */
export function credentialFile(provider: HostedProvider, { configHome }: Settings): string {
  const name = provider === 'typesafe' ? 'typesafe/credentials.json' : 'surf/cloudflare-credentials.json';
  return join(configHome ?? join(homedir(), '.config'), name);
}

/** The empty file by which `semantic auth set` notes that the user gave TypeSafe's key to surf itself. */
export const typesafeChoiceFile = (home: string): string => join(home, 'typesafe-chosen');

/** Whether the user gave surf a TypeSafe key. One that another program put in the shared file does not count. */
export const hasChosenTypesafe = (settings: Settings, home: string): boolean =>
  !!settings.typesafeKey || (existsSync(typesafeChoiceFile(home)) && existsSync(credentialFile('typesafe', settings)));

/** A variable's value, once checked. The message never quotes it. */
export function checked(variable: string, value: string, schema: z.ZodType<string> = keySchema): string {
  const flaw = schema.safeParse(value).error?.issues[0]?.message;
  if (flaw) throw new SurfError('provider_not_configured', `${variable} ${flaw}.`);
  return value;
}

function typesafeCredential(settings: Settings): Credential | undefined {
  const { typesafeKey } = settings;
  if (typesafeKey) return { source: 'environment', key: checked('TYPESAFE_API_KEY', typesafeKey.reveal()) };
  const stored = readValidated(credentialFile('typesafe', settings), typesafeFile);
  return stored && { source: 'shared-store', key: stored.apiKey };
}

function cloudflareCredential(settings: Settings): Credential | undefined {
  const { cloudflareAccount, cloudflareToken } = settings;
  if (cloudflareAccount && cloudflareToken)
    return {
      source: 'environment',
      key: checked('CLOUDFLARE_API_TOKEN', cloudflareToken.reveal()),
      accountId: checked('CLOUDFLARE_ACCOUNT_ID', cloudflareAccount.reveal(), accountSchema),
    };
  if (cloudflareAccount || cloudflareToken)
    throw new SurfError(
      'provider_not_configured',
      'Only one of CLOUDFLARE_ACCOUNT_ID and CLOUDFLARE_API_TOKEN is set.',
      {
        hint: 'Set both, or neither.',
      },
    );
  const stored = readValidated(credentialFile('cloudflare', settings), cloudflareFile);
  return stored && { source: 'stored', key: stored.apiToken, accountId: stored.accountId };
}

/** A provider's key: that of the settings, else the stored one. */
export const findCredential = (provider: HostedProvider, settings: Settings): Credential | undefined =>
  (provider === 'typesafe' ? typesafeCredential : cloudflareCredential)(settings);
