import { SurfError } from '../base/errors.ts';
import { DEFAULT_PROVIDER } from '../base/limits.ts';
import { damagedFileError } from '../base/json-file.ts';
import { aistudio, appBuilder } from './aistudio/index.ts';
import { chatgpt } from './chatgpt/index.ts';
import { claude } from './claude/index.ts';
import { deepseek } from './deepseek/index.ts';
import { defineProvider } from './define.ts';
import { gemini } from './gemini/index.ts';
import { grok, grokOnX } from './grok/index.ts';
import { kimi } from './kimi/index.ts';
import { perplexity } from './perplexity/index.ts';
import type { Provider } from './provider.ts';
import { SiteFolder, type SiteFile } from './site-folder.ts';
import type { Site } from './site.ts';

/** The built-in sites. Nothing else lists them. */
export const sites: Site[] = [chatgpt, claude, gemini, grok, grokOnX, kimi, perplexity, deepseek, aistudio, appBuilder];

const builtIn = sites.map(defineProvider);

let folder: SiteFolder | undefined;

/** From now on, the files in this folder change the sites and add to them. */
export function useSiteFiles(path: string): void {
  folder = new SiteFolder(path, sites);
}

export const siteFiles = (): SiteFile[] => folder?.files ?? [];

/** The built-in sites with the user's files applied. Ask each time, since the files may change. */
export function allProviders(): Provider[] {
  const given = siteFiles().flatMap(({ provider }) => provider ?? []);
  return [...new Map([...builtIn, ...given].map((provider) => [provider.name, provider])).values()];
}

export const providerNames = (): string[] => allProviders().map(({ name }) => name);

/** The site with this name. It throws if the site's file is faulty, since the user did not want the built-in one. */
export function providerNamed(name: string): Provider {
  const { file, flaw } = siteFiles().find((one) => one.name === name && one.flaw) ?? {};
  if (flaw) throw damagedFileError(file!, flaw);
  const provider = allProviders().find((one) => one.name === name);
  if (provider) return provider;
  const known = providerNames().join(', ');
  throw new SurfError('unknown_provider', `There is no provider "${name}". The providers are: ${known}.`);
}

/** The site that an address is on or, for any other, the one named `otherwise`. */
export function providerAt(address: string | undefined, otherwise = DEFAULT_PROVIDER): Provider {
  const url = URL.parse(address ?? '');
  const all = allProviders();
  return (
    (url && all.find((one) => one.owns(url))) ?? all.find(({ name }) => name === otherwise) ?? providerNamed(otherwise)
  );
}
