import { isAskDefault } from './ask-defaults.ts';
import { settingTable, type GivenSettings } from './settings.ts';

const travelling = Object.values(settingTable)
  .filter(
    (setting) => setting.scope === 'round' || isAskDefault(setting.variable) || setting === settingTable.semanticModel,
  )
  .map(({ variable }) => variable);

/** The settings that a remote client brings to its host: those of its rounds, and its model's name. No key is among them. */
export const travellingSettings = (given: GivenSettings): GivenSettings =>
  Object.fromEntries(Object.entries(given).filter(([variable]) => travelling.includes(variable)));
