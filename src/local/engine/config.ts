import { closest } from 'fastest-levenshtein';
import { misuse, SurfError } from '../../base/errors.ts';
import type { SettingView } from '../../contract/engine/config.ts';
import { choiceForNewChat, choiceOf } from '../../engine/rounds/plan.ts';
import { useSitesOf } from '../../engine/sites/abilities.ts';
import { valuesBySite } from '../../home/ask-defaults.ts';
import { saveSettings } from '../../home/config-file.ts';
import { ProcessFile } from '../../home/processes.ts';
import {
  layered,
  parseSettings,
  savedSettings,
  settingTable,
  withoutPassword,
  type Configuration,
  type GivenSettings,
  type Settings,
} from '../../home/settings.ts';
import { providerNamed } from '../../providers/index.ts';
import type { LocalCall, LocalHandler } from '../handler.ts';

type Key = keyof Settings;
type Named = { name: string; provider?: string };

const keys = Object.keys(settingTable) as Key[];
const isPerSite = (key: Key): key is 'models' | 'efforts' => key === 'models' || key === 'efforts';
const shortNameOf = (name: string): string =>
  name
    .toLowerCase()
    .replaceAll('-', '_')
    .replace(/^surf_/, '');

function keyOf({ name, provider }: Named): Key {
  const wanted = shortNameOf(name).replace(/^site$/, 'provider');
  const namesOf = (key: Key): string[] =>
    [settingTable[key].variable, settingTable[key].alias ?? []].flat().map(shortNameOf);
  const key = keys.find((one) => namesOf(one).includes(wanted));
  if (!key)
    throw new SurfError('bad_setting', `"${name}" is not a setting of config.json.`, {
      hint: `The nearest is ${closest(wanted, keys.flatMap(namesOf))}. See them all: surf config`,
    });
  if (provider !== undefined && !isPerSite(key)) throw misuse('config set', '--provider goes with model or effort.');
  return key;
}

function viewOf(key: Key, { settings, sources }: Pick<Configuration, 'settings' | 'sources'>): SettingView {
  const { variable: name } = settingTable[key];
  const value = settings[key] === null ? null : withoutPassword(String(settings[key]));
  return { name, value, source: sources[name] ?? 'default' };
}

export const list: LocalHandler<'config'> = async (_, { client: { configuration, paths } }) => {
  const settings = { ...configuration.settings, socket: paths.socket };
  const home = { name: 'SURF_HOME', value: paths.home, source: process.env.SURF_HOME ? 'environment' : 'default' };
  return { settings: [home, ...keys.map((key) => viewOf(key, { ...configuration, settings }))] };
};

export const get: LocalHandler<'config.get'> = async (named, { client: { configuration, paths } }) => {
  const key = keyOf(named);
  const { settings } = configuration;
  const view = viewOf(key, { ...configuration, settings: { ...settings, socket: paths.socket } });
  if (!isPerSite(key)) return view;
  const value = valuesBySite(settings[key]).get(named.provider ?? settings.provider);
  return value === undefined ? { ...view, value: null, source: 'default' } : { ...view, value };
};

/** The saved models or efforts, with one site's replaced or removed. A value that names its sites replaces them all. */
function withValueFor(site: string, value: string, saved: string | undefined): string {
  if (value.includes('=')) return value;
  const values = valuesBySite(saved).set(site, value);
  return [...values].flatMap((pair) => (pair[1] ? pair.join('=') : [])).join();
}

/** Refuses a default site, model or effort with which every round would be refused. */
function assertUsable(key: Key, settings: Settings): void {
  if (key === 'provider') providerNamed(settings.provider);
  for (const [site, value] of isPerSite(key) ? valuesBySite(settings[key]) : []) {
    choiceOf(site, key === 'models' ? { model: value } : { effort: value });
    choiceForNewChat(site, {}, settings);
  }
}

/** The settings that parse, so that one wrong value does not keep the user from correcting another. */
const validAmong = (given: GivenSettings): GivenSettings =>
  Object.fromEntries(
    Object.values(settingTable).flatMap(({ variable, parse }) =>
      variable in given && parse(given[variable]!) !== undefined ? [[variable, given[variable]!]] : [],
    ),
  );

/** Checks and saves one setting. An empty value removes it. */
async function change(named: Named, typed: string, { client }: LocalCall<never>): Promise<SettingView> {
  const { home } = client.paths;
  const key = keyOf(named);
  const { variable, alias, anchor, scope } = settingTable[key];
  const saved = await savedSettings(home);
  const [inFile, inEffect] = [layered(home, saved, {}).given, layered(home, saved, process.env)];
  const site = named.provider ?? inEffect.given.SURF_PROVIDER?.toLowerCase() ?? settingTable.provider.fallback;
  const whole = isPerSite(key) ? withValueFor(String(site), typed, inFile[variable]) : typed;
  const value = whole && (anchor?.(whole, '.', inFile) ?? whole);

  const { [variable]: _, ...others } = validAmong(inEffect.given);
  const settings = parseSettings({ ...others, ...(value && { [variable]: value }) });
  useSitesOf(client.paths);
  if (typed) assertUsable(key, settings);
  // A bare model or effort is the default site's, and must stay with that site when the default changes.
  const bare = key === 'provider' ? ['SURF_MODEL', 'SURF_EFFORT'].filter((name) => inFile[name] !== saved[name]) : [];
  const kept = Object.fromEntries(bare.map((name) => [name, inFile[name] ?? '']));
  await saveSettings(home, { ...kept, ...(alias && { [alias]: '' }), [variable]: value });

  if (inEffect.sources[variable] === 'environment')
    client.warn(`${variable} is set in the environment too, and that overrides config.json.`);
  if ((scope === 'engine' || scope === 'fixed') && ProcessFile.of(client.paths, 'daemon').living())
    client.warn('The running engine keeps its old value until: surf down');
  return viewOf(key, { settings, sources: value ? { [variable]: 'config.json' } : {} });
}

export const set: LocalHandler<'config.set'> = (input, call) => change(input, input.value.trim(), call);
export const unset: LocalHandler<'config.unset'> = (input, call) => change(input, '', call);
