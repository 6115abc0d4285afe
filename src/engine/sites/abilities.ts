import { SurfError } from '../../base/errors.ts';
import type { ParsedInputOf } from '../../contract/index.ts';
import { abilities, type Ability } from '../../contract/sites/abilities.ts';
import type { Paths } from '../../home/paths.ts';
import { allProviders, useSiteFiles } from '../../providers/index.ts';
import type { Provider } from '../../providers/provider.ts';

export type AskFlags = Partial<ParsedInputOf<'ask'>> & { id?: string };

/** The flags that need each ability. */
const needs: Partial<Record<Ability, (keyof AskFlags)[]>> = {
  follow: ['id', 'follow_up', 'auto_continue'],
  model: ['model'],
  effort: ['effort', 'reasoning'],
  files: ['attachments', 'file'],
  images: ['output_image'],
  downloads: ['output_zip', 'require_attachment', 'code'],
  search: ['web_search'],
  research: ['research'],
  github: ['github'],
  work: ['work'],
  temporary: ['temporary'],
  archive: ['archive'],
  youtube: ['youtube'],
};

export const isGiven = (value: unknown): boolean => [value].flat().some((one) => one !== undefined && one !== false);

export function assertAble({ title, abilities: own }: Provider, ability: Ability): void {
  if (own.includes(ability)) return;
  const able = allProviders().flatMap((other) => (other.abilities.includes(ability) ? other.name : []));
  throw new SurfError('unsupported', `surf cannot ${abilities[ability]} on ${title}. Nothing was sent.`, {
    hint: `It can on: ${able.join(', ')}. See: surf providers`,
  });
}

/** Refuses any flag that needs an ability which the site has not declared. */
export function assertSupported(provider: Provider, asked: AskFlags): void {
  for (const [ability, fields] of Object.entries(needs))
    if (fields.some((field) => isGiven(asked[field]))) assertAble(provider, ability as Ability);
  if (asked.download_dir && !provider.abilities.includes('images')) assertAble(provider, 'downloads');
  for (const { name } of asked.attachments ?? []) {
    const ending = provider.refusedFiles.find((one) => name.toLowerCase().endsWith(one));
    if (ending)
      throw new SurfError('unsupported', `${provider.title} takes no ${ending} files, such as ${name}.`, {
        hint: 'Attach what is in it as text.',
      });
  }
}

export const useSitesOf = (home: Paths): void => useSiteFiles(home.sites);
