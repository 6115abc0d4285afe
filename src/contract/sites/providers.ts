import { z } from 'zod';
import { DEFAULT_PROVIDER } from '../../base/limits.ts';
import { defineCommand } from '../define.ts';
import { noInput, text } from '../fields.ts';
import { table } from '../text.ts';
import { presets } from '../traits.ts';

/** What a site may be able to do beyond answering a prompt, each in the words that a refusal uses. */
export const abilities = {
  follow: 'go on in a conversation',
  model: 'choose a model',
  effort: 'choose an effort',
  files: 'attach files',
  images: 'fetch generated images',
  downloads: 'fetch generated files',
  search: 'choose web search',
  research: 'run research',
  github: 'choose the GitHub tool',
  work: 'use Work',
  temporary: 'use a temporary chat',
  archive: 'archive a conversation',
  projects: "manage a project's sources",
  youtube: 'ask about a YouTube video',
} as const;

export type Ability = keyof typeof abilities;

export const providerField = text(
  'NAME',
  `The site, such as ${DEFAULT_PROVIDER}, claude or gemini: see surf providers`,
);

const traits = presets({ topic: 'engine', step: 'engine', needsStore: false });

export const providerCommands = {
  providers: defineCommand({
    summary: 'List the sites, and what each can do.',
    example: 'surf providers',
    ...traits.reads,
    input: noInput,
    output: z.object({
      providers: z.array(
        z.object({ name: z.string(), title: z.string(), url: z.string(), abilities: z.array(z.string()) }),
      ),
      files: z
        .array(z.object({ name: z.string(), file: z.string(), flaw: z.string().nullable() }))
        .describe('Your own site files, and what is wrong with each'),
    }),
    text: ({ providers, files }) =>
      [
        table([
          ['PROVIDER', 'ADDRESS', 'CAN ALSO DO'],
          ...providers.map(({ name, url, abilities }) => [name, url, abilities.join(' ')]),
        ]),
        ...files.map(({ name, file, flaw }) =>
          flaw ? `${name} cannot be used. ${file}: ${flaw}.` : `${name} uses ${file}`,
        ),
      ].join('\n'),
  }),
};
