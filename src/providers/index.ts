import { SurfError } from '../contract/errors.ts';
import { DEFAULT_PROVIDER } from '../contract/limits.ts';
import { aistudio, appBuilder } from './aistudio/index.ts';
import { chatgpt } from './chatgpt/index.ts';
import { claude } from './claude/index.ts';
import { defineProvider } from './define.ts';
import { gemini } from './gemini/index.ts';
import { grok } from './grok/index.ts';
import { kimi } from './kimi/index.ts';
import { perplexity } from './perplexity/index.ts';
import type { Provider } from './provider.ts';
import type { Site } from './site.ts';

/** The one list. */
export const sites: Site[] = [chatgpt, claude, gemini, grok, kimi, perplexity, aistudio, appBuilder];

const builtIn = sites.map(defineProvider);

/** Every name is resolved through this, each time that it is asked for. */
export function allProviders(): Provider[] {
  return builtIn;
}

export const providerNames = (): string[] => allProviders().map(({ name }) => name);

export function providerNamed(name: string): Provider {
  const provider = allProviders().find((one) => one.name === name);
  if (provider) return provider;
  const known = providerNames().join(', ');
  throw new SurfError('unknown_provider', `There is no provider "${name}". The providers are: ${known}.`);
}

/** The site that an address is on or, for any other, the default one. */
export function providerAt(address: string | undefined): Provider {
  const url = URL.parse(address ?? '');
  return (url && allProviders().find((one) => one.owns(url))) ?? providerNamed(DEFAULT_PROVIDER);
}
