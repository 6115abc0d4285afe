import type { Scope } from '../contract/protocol.ts';
import { settingTable, type GivenSettings } from './settings.ts';

/**
 * The settings that a remote client brings to its host: those of its rounds and, with the scope `full`, its model's.
 * No path is among them, since it would mean another file there.
 */
export function travellingSettings(given: GivenSettings, scope: Scope): GivenSettings {
  const travelling = Object.values(settingTable).filter(
    (one) => (one.scope === 'round' || (one.scope === 'caller' && scope === 'full')) && !one.anchor,
  );
  return Object.fromEntries(
    travelling.flatMap(({ variable }) => (variable in given ? [[variable, given[variable]!]] : [])),
  );
}
