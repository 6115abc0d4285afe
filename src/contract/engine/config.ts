import { z } from 'zod';
import { defineLocalCommand, presets } from '../define.ts';
import { noInput, text } from '../fields.ts';
import { siteName } from '../sites/fields.ts';
import { table } from '../text.ts';

const reading = presets({ topic: 'engine', step: 'caller' }).reads;
const writing = {
  ...presets({ topic: 'engine', step: { refused: 'Only the user changes the settings.' } }).idempotent,
  // A wrong value must not keep the user from correcting it.
  ignoresSettings: true,
};

const settingView = z.object({ name: z.string(), value: z.string().nullable(), source: z.string() });
export type SettingView = z.infer<typeof settingView>;

const settingsText = (settings: SettingView[]): string =>
  table(settings.map(({ name, value, source }) => [name, value ?? '-', source]));

const name = text('NAME', 'provider, model, effort, or any name from `surf config`, in any case and without SURF_');
const provider = siteName('For model and effort: the site whose default it is, if not the default site').optional();

export const configCommands = {
  config: defineLocalCommand({
    summary: 'Show each setting, its value and where that comes from.',
    example: 'surf config',
    ...reading,
    input: noInput,
    output: z.object({ settings: z.array(settingView) }),
    text: ({ settings }) => settingsText(settings),
  }),
  'config.get': defineLocalCommand({
    summary: "Print one setting's value.",
    example: 'surf config get provider',
    positionals: ['name'],
    ...reading,
    input: z.strictObject({ name, provider }),
    output: settingView,
    text: ({ value }) => value ?? '',
  }),
  'config.set': defineLocalCommand({
    summary: "Save a setting in the home's config.json.",
    example: 'surf config set provider claude',
    positionals: ['name', 'value'],
    ...writing,
    input: z.strictObject({ name, value: text('VALUE', 'Its value'), provider }),
    output: settingView,
    text: (setting) => settingsText([setting]),
  }),
  'config.unset': defineLocalCommand({
    summary: "Remove a setting from the home's config.json.",
    example: 'surf config unset model',
    positionals: ['name'],
    ...writing,
    input: z.strictObject({ name, provider }),
    output: settingView,
    text: (setting) => settingsText([setting]),
  }),
};
