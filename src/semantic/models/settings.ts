import type { Plan } from '../../../machines/workflow/plan.ts';
import type { Identity } from '../../contract/protocol.ts';
import { modelSettings } from '../../home/model-settings.ts';
import type { Setting } from '../../home/setting-types.ts';
import { loadConfiguration, parseSettings, type GivenSettings, type Settings } from '../../home/settings.ts';

const all: Setting<unknown>[] = Object.values(modelSettings);
const secrets = all.filter(({ isSecret }) => isSecret);
const plain = all.filter(({ isSecret }) => !isSecret);

const pick = (given: GivenSettings, settings: Setting<unknown>[]): GivenSettings =>
  Object.fromEntries(settings.flatMap(({ variable }) => (given[variable] ? [[variable, given[variable]]] : [])));

/** The models' keys among other values, by variable name. */
export const keysIn = (given: GivenSettings): GivenSettings => pick(given, secrets);

/**
 * The model settings that a caller set itself. A remote caller may only name a model: with an address of its own, it
 * could have this machine's stored key sent there.
 */
export function ownModelSettings({ settings = {}, credential }: Identity): Record<'plain' | 'keys', GivenSettings> {
  if (credential) return { plain: pick(settings, [modelSettings.semanticModel]), keys: {} };
  return { plain: pick(settings, plain), keys: keysIn(settings) };
}

/** The caller's model settings, over those of the home's config.json as it is now. */
export async function settingsOf(caller: Identity, home: string): Promise<Settings> {
  const isOnThisMachine = caller.settings && !caller.credential;
  const XDG_CONFIG_HOME = isOnThisMachine ? undefined : process.env.XDG_CONFIG_HOME;
  const { given } = await loadConfiguration({ SURF_HOME: home, XDG_CONFIG_HOME });
  const own = ownModelSettings(caller);
  return parseSettings({ ...given, ...own.plain, ...own.keys });
}

const MODEL_COMMAND = /^(semantic\.|page\.ask$|vision-click$|batch$)/;

/** The caller's keys, if a step of this plan may ask a model. A run keeps them with its secrets until it ends. */
export function keysForRun({ nodes }: Plan, caller: Identity): GivenSettings {
  const asksModel = nodes.some(
    (node) => 'tool' in node && (MODEL_COMMAND.test(node.tool) || 'find' in node.args || 'ask' in node.args),
  );
  return asksModel ? ownModelSettings(caller).keys : {};
}
