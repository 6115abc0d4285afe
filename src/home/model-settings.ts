import { address, amount, path, secret, word, type Setting, type SettingType } from './setting-types.ts';

const seconds: SettingType<number | null> = { ...amount(0, 0.1), fallback: null };

/**
 * The settings that choose a model and reach it. Other programs read the variables that do not start with `SURF_`, so
 * those are checked when a model is used: a value that is wrong for surf must not stop every command.
 */
export const modelSettings = {
  semanticModel: {
    variable: 'SURF_SEMANTIC_MODEL',
    scope: 'caller',
    meaning: 'The [model](models.md) that is asked about pages',
    unset: 'none',
    ...word,
  },
  modelSeconds: {
    variable: 'SURF_SEMANTIC_TIMEOUT_SECONDS',
    scope: 'caller',
    meaning: 'How long one call to a model may take',
    unset: '5 for TypeSafe and Cloudflare, else 90',
    ...seconds,
  },
  openaiUrl: {
    variable: 'SURF_OPENAI_BASE_URL',
    scope: 'caller',
    meaning: 'An OpenAI-compatible server, such as `http://127.0.0.1:8080/v1`',
    unset: 'none',
    ...address(/^https?:\/\/[^/@]+(\/|$)/, 'an http:// or https:// address with no user or password'),
  },
  openaiKey: {
    variable: 'SURF_OPENAI_API_KEY',
    scope: 'caller',
    meaning: "That server's key",
    unset: 'none',
    ...secret,
  },
  typesafeUrl: {
    variable: 'TYPESAFE_BASE_URL',
    scope: 'caller',
    meaning: "TypeSafe's address",
    ...word,
    fallback: 'https://api.typesafe.ai' as string,
  },
  typesafeKey: {
    variable: 'TYPESAFE_API_KEY',
    scope: 'caller',
    meaning: "TypeSafe's key",
    unset: 'the stored one',
    ...secret,
  },
  cloudflareUrl: {
    variable: 'CLOUDFLARE_BASE_URL',
    scope: 'caller',
    meaning: "Cloudflare's address",
    ...word,
    fallback: 'https://api.cloudflare.com/client/v4' as string,
  },
  cloudflareAccount: {
    variable: 'CLOUDFLARE_ACCOUNT_ID',
    scope: 'caller',
    meaning: 'The Cloudflare account; required with its token',
    unset: 'the stored one',
    ...secret,
  },
  cloudflareToken: {
    variable: 'CLOUDFLARE_API_TOKEN',
    scope: 'caller',
    meaning: "Cloudflare's token; required with its account",
    unset: 'the stored one',
    ...secret,
  },
  configHome: {
    variable: 'XDG_CONFIG_HOME',
    scope: 'caller',
    meaning: 'The folder under which `semantic auth set` stores keys',
    unset: '`~/.config`',
    ...path,
  },
} satisfies Record<string, Setting<unknown>>;
