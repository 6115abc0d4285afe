import { SurfError } from '../../base/errors.ts';
import type { Settings } from '../../home/settings.ts';
import { providerNamed, providerNames } from '../../providers/index.ts';
import type { Provider } from '../../providers/provider.ts';

/** The model that stands for the default site. */
export const DEFAULT_MODEL = 'default';

/** OpenAI's efforts, from the least. */
const reasoningEfforts = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'];

export interface ChatModel {
  provider: string;
  model?: string;
  effort?: string;
}

/**
 * The site's effort for one of OpenAI's that it lacks. The three least are its least. A site that only thinks or does
 * not thinks from `high`. A scarce effort must be named.
 */
function effortAt({ page, models }: Provider, wanted: string): string {
  const own = Object.keys(page.picker.efforts);
  const rank = reasoningEfforts.indexOf(wanted);
  if (rank < 0 || own.includes(wanted)) return wanted;
  if (rank <= reasoningEfforts.indexOf('low')) return own[0] ?? wanted;
  const byThinking = own[0] === 'standard' ? own[wanted === 'medium' ? 0 : 1] : undefined;
  return models.effortIn(wanted) ?? byThinking ?? wanted;
}

/** The site, model and effort that `SITE` or `SITE/MODEL` names, with an effort in OpenAI's words or the site's. */
export function chatModelOf(name: string, effort: string | undefined, settings: Settings): ChatModel {
  const [first = '', ...rest] = name.split('/');
  const site = first.toLowerCase() === DEFAULT_MODEL ? settings.provider : first.toLowerCase();
  if (!providerNames().includes(site))
    throw new SurfError('unknown_provider', `The model "${name}" does not exist.`, {
      hint: `Name a site, or SITE/MODEL such as claude/opus. The sites are: ${DEFAULT_MODEL}, ${providerNames().join(', ')}.`,
      details: { param: 'model' },
    });
  return {
    provider: site,
    model: rest.join('/') || undefined,
    effort: effort && effortAt(providerNamed(site), effort),
  };
}
