import { z } from 'zod';
import { internal, defineCommand, inputPath, text, toggle } from '../define.ts';
import { presets } from '../traits.ts';
import { oneLine, table } from '../text.ts';

export const PROJECT_NAME = /^\w[\w.-]{0,99}$/;

export const tabId = (description: string) =>
  z.coerce.number<number | string>().int().min(1).meta({ value: 'N', description });
const projectName = (description: string) =>
  text('NAME', description).regex(PROJECT_NAME, 'expected up to 100 letters, digits, _, . and -');
const profile = text('NAME', 'Only in this profile').optional();

/** The ways to say which open tab is meant, and what it must show. */
export const tabFields = {
  tab_id: tabId('Use this open tab, from `surf tab.list`').optional(),
  tab_url: text('URL', 'Use the one open tab that is at this address').optional(),
  expect_url: text('URL', 'Refuse unless the tab is at this address').optional(),
  expect_title: text('TEXT', "Refuse unless the tab's title has this in it").optional(),
  /** Among several tabs on the site, an id with no expectation is refused. */
  distrust_id: z.boolean().meta({ internal: true }).optional(),
};

export const projectFields = {
  project: projectName('Use the tab that is bound to this project').optional(),
  project_from: inputPath('Use the project that this folder, or one above it, is mapped to', 'DIR').optional(),
};

const createTab = toggle("Open a tab in the background that stays open; a project's gets a window of its own");

export const tabChoice = z.object({
  ...tabFields,
  ...projectFields,
  create_tab: createTab,
  /** What to do if a project's tab has been closed. */
  repair: z.enum(['reopen', 'forget']).meta({ internal: true }).optional(),
  /** If nothing above leads to a tab, one is opened. With `remember`, its id goes in that file, and it is used again. */
  otherwise: z.object({ remember: z.string().optional() }).meta({ internal: true }).optional(),
});
export type TabChoice = z.output<typeof tabChoice>;

/** The names of its fields are those that scripts for other tools read. */
export const openTab = z.object({
  id: z.int(),
  title: z.string(),
  url: z.string(),
  /** Whether it is its window's front tab. Null where a debugging port cannot tell it from an identical one. */
  active: z.boolean().nullable(),
  windowId: z.int(),
  targetId: z.string(),
  profile: z.string(),
  /** The round that has it now. */
  round: z.string().nullable(),
});
export type TabView = z.infer<typeof openTab>;

const traits = presets({ topic: 'tabs', step: 'engine', needsStore: false });

const tabLine = ({ id, title, url }: TabView): string => [String(id), title, url].map(oneLine).join('\t');

export const listTabs = defineCommand({
  name: 'tab.list',
  summary: 'List the open tabs, without touching any.',
  aliases: ['tabs'],
  example: 'surf tab.list --json',
  positionals: ['match'],
  ...traits.reads,
  printsContent: true,
  prefersJson: true,
  input: z.strictObject({ match: text('MATCH', 'Only those with this in their address or title').optional(), profile }),
  output: z.array(openTab),
  text: (tabs) => tabs.map(tabLine).join('\n'),
});

export const newTab = defineCommand({
  name: 'tab.new',
  aliases: ['new-tab'],
  summary: 'Open a tab in the background.',
  example: 'surf tab.new https://chatgpt.com/',
  positionals: ['url'],
  ...traits.once,
  step: 'page',
  choosesTab: true,
  input: z.strictObject({
    url: text('URL', 'An http or https address').default('about:blank'),
    window: toggle('In a window of its own, which takes no focus'),
    profile: text('NAME', 'In this profile').optional(),
  }),
  output: openTab.extend({ tab_id: z.int() }),
  text: ({ id, url }) => `Created tab ${id}: ${url}`,
});

export const checkTab = defineCommand({
  name: 'tab.check',
  summary: 'Show the tab that a round with these flags would use, or why it would be refused.',
  example: 'surf tab.check --tab-id 837343233 --expect-title review',
  ...traits.reads,
  prefersJson: true,
  input: z.strictObject({
    ...tabFields,
    ...projectFields,
    provider: text('NAME', 'The site that the tab must be on').optional(),
    profile,
  }),
  output: openTab,
  text: tabLine,
});

export const probeTab = defineCommand({
  name: 'tab.probe',
  summary: 'Show that a tab can be read, clicked and pictured where it stands.',
  ...traits.reads,
  ...internal,
  input: z.strictObject({ tab_id: tabId('The tab'), click: z.boolean().default(false), profile }),
  output: z.object({
    url: z.string(),
    text: z.string(),
    /** Whether a trusted click reached an element that was put there for it. */
    clicked: z.boolean(),
    screenshot_png_base64: z.string(),
  }),
});

export const focusState = defineCommand({
  name: 'focus.state',
  summary: 'Show the window and tab that are in front.',
  example: 'surf focus.state --json',
  ...traits.reads,
  prefersJson: true,
  input: z.strictObject({ profile }),
  /** The first three are null where a debugging port has several windows, and does not say which is in front. */
  output: z.object({
    focusedWindowId: z.int().nullable(),
    activeTabId: z.int().nullable(),
    activeTabUrl: z.string().nullable(),
    /** Each window's front tab. */
    activeTabs: z.array(openTab),
  }),
  text: ({ focusedWindowId, activeTabs }) =>
    table([
      ['WINDOW', 'TAB', 'TITLE', 'URL'],
      ...activeTabs.map(({ windowId, id, title, url }) => [
        `${windowId}${windowId === focusedWindowId ? ' (in front)' : ''}`,
        String(id),
        title,
        url,
      ]),
    ]),
});

export const bind = defineCommand({
  name: 'bind',
  summary: 'Bind a project to a tab, or a folder to a project. With no name, list the bindings.',
  example: 'surf bind mustard --create-tab --dir .',
  positionals: ['name'],
  ...traits.once,
  topic: 'engine',
  input: z.strictObject({
    name: projectName("The project's name").optional(),
    ...tabFields,
    create_tab: createTab,
    url: text('URL', 'With --create-tab, the conversation or project to open').optional(),
    dir: inputPath('Map this folder, and those under it, to the project', 'DIR').optional(),
    remove: toggle('Forget the binding; its tab stays open'),
    profile,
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
});
