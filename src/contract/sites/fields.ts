import { z } from 'zod';
import { DEFAULT_PROVIDER } from '../../base/limits.ts';
import { jobId, text } from '../fields.ts';

/** A site's name, or several. Case and spaces do not count, so `AI Studio` is `aistudio`. */
export const siteName = (description: string, value: 'NAME' | 'NAME[,NAME]' = 'NAME') =>
  text(value, description).overwrite((name) => name.toLowerCase().replaceAll(/(?<=\S)\s+|\s+(?=\S)/g, ''));

export const providerField = siteName(`The site, such as ${DEFAULT_PROVIDER}, claude or gemini: see surf providers`);

export const siteCheck = {
  provider: siteName("Instead, try this site's hooks on its page, without sending").optional(),
  round: jobId('round', "Try the site's hooks, with your site file, offline on this round's saved page").optional(),
  profile: text('NAME', 'With --provider or --round, the browser profile to use').optional(),
};

export const savedPages = z.array(z.string()).describe('The redacted pages that were saved, for a bug report');
export const savedReport = z.string().describe('The scrubbed report that was saved, for `--replay`');
