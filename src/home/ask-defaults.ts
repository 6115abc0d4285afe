import { DEFAULT_PROVIDER } from '../base/limits.ts';
import type { Setting, SettingType } from './setting-types.ts';

const PAIR = /^([a-z][a-z\d-]*)=([^=]+)$/;

/** The value for each site in `SITE=VALUE,SITE=VALUE`. */
export const valuesBySite = (text: string | null | undefined): Map<string, string> =>
  new Map((text ? text.split(',') : []).map((pair) => pair.split('=') as [string, string]));

/** A value for each site, so that one site's model never reaches another. A bare value is the default site's. */
const forEachSite: SettingType<string | null> = {
  fallback: null,
  expected: 'a name, or SITE=NAME,SITE=NAME',
  anchor: (text, _, { SURF_PROVIDER: site = DEFAULT_PROVIDER }) =>
    (text.includes('=') ? text : `${site}=${text}`)
      .replaceAll(/\s*([=,])\s*/g, '$1')
      .replaceAll(/[^=,]+(?==)/g, (name) => name.toLowerCase()),
  parse: (text) => (text.split(',').every((pair) => PAIR.test(pair)) ? text : undefined),
};

/** The settings that say what a new chat is asked with, where its request does not. */
export const askDefaults = {
  provider: {
    variable: 'SURF_PROVIDER',
    scope: 'caller',
    meaning: 'The site of a round that names none',
    fallback: DEFAULT_PROVIDER as string,
    expected: "one site's name",
    parse: (text) => (/^[a-z][a-z\d-]*$/i.test(text) ? text.toLowerCase() : undefined),
  },
  models: {
    variable: 'SURF_MODEL',
    scope: 'caller',
    meaning: "The model of a new chat that names none: the default site's, or `SITE=MODEL,…`",
    unset: 'the one that the account has selected',
    ...forEachSite,
  },
  efforts: {
    variable: 'SURF_EFFORT',
    scope: 'caller',
    meaning: "The effort of a new chat that names none: the default site's, or `SITE=EFFORT,…`",
    unset: 'the one that the account has selected',
    ...forEachSite,
  },
} satisfies Record<string, Setting<unknown>>;

export const isAskDefault = (name: string): boolean =>
  Object.values(askDefaults).some(({ variable }) => variable === name);
