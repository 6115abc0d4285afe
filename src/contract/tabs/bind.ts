import { z } from 'zod';
import { defineCommand, presets } from '../define.ts';
import { inputPath, text, toggle } from '../fields.ts';
import { table } from '../text.ts';
import { createTab, projectName, tabFields } from './fields.ts';

const traits = presets({ topic: 'engine', step: 'engine', needsStore: false });

export const bindCommands = {
  bind: defineCommand({
    summary: 'Bind a project to a tab, or a folder to a project. With no name, list the bindings.',
    example: 'surf bind mustard --create-tab --dir .',
    positionals: ['name'],
    ...traits.once,
    input: z.strictObject({
      name: projectName("The project's name").optional(),
      ...tabFields,
      create_tab: createTab,
      url: text('URL', 'With --create-tab, the conversation or project to open').optional(),
      dir: inputPath('Map this folder, and those under it, to the project', 'DIR')
        .meta({ names: 'project' })
        .optional(),
      remove: toggle('Forget the binding; its tab stays open'),
      profile: text('NAME', 'Only in this profile').optional(),
    }),
    output: z.object({
      projects: z.array(
        z.object({
          name: z.string(),
          file: z.string(),
          tab_id: z.int().nullable(),
          url: z.string().nullable(),
          /** `ready`, `removed`, or the code with which a round would be refused. */
          status: z.string(),
        }),
      ),
    }),
    text: ({ projects }) =>
      projects.length === 0
        ? 'No projects yet. Add one: surf bind NAME --create-tab'
        : table([
            ['PROJECT', 'TAB', 'STATUS', 'URL'],
            ...projects.map(({ name, tab_id, status, url }) => [name, String(tab_id ?? ''), status, url ?? '']),
          ]),
  }),
};
