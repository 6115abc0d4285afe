import { z } from 'zod';
import { inputPath, ms, plainText, positiveNumber, text, toggle, wholeNumber } from '../fields.ts';

export const PROJECT_NAME = /^\w[\w.-]{0,99}$/;

export const tabId = (description: string) => positiveNumber('N', description);

export const projectName = (description: string) =>
  text('NAME', description).regex(PROJECT_NAME, 'expected up to 100 letters, digits, _, . and -');

/** The ways to say which open tab is meant, and what it must show. */
export const tabFields = {
  tab_id: tabId('Use this open tab, from `surf tab.list`').optional(),
  tab_url: text('URL', 'Use the one open tab that is at this address').optional(),
  expect_url: text('URL', 'Refuse unless the tab is at this address').optional(),
  expect_title: text('TEXT', "Refuse unless the tab's title has this in it").optional(),
  /** Refuse a `tab_id` that comes with no expectation, if several tabs are on the site. */
  distrust_id: z.boolean().meta({ internal: true }).optional(),
};

export const projectFields = {
  project: projectName('Use the tab that is bound to this project').optional(),
  project_from: inputPath('Use the project that this folder, or one above it, is mapped to', 'DIR')
    .meta({ names: 'project' })
    .optional(),
};

export const createTab = toggle("Open a tab in the background that stays open; a project's gets a window of its own");

export const tabChoice = z.object({
  ...tabFields,
  ...projectFields,
  create_tab: createTab,
  /** What to do if a project's tab has been closed. */
  repair: z.enum(['reopen', 'forget']).meta({ internal: true }).optional(),
  /** Open a tab if no other field leads to one. `remember` is a file that keeps its id, so that it is used again. */
  otherwise: z.object({ remember: z.string().optional() }).meta({ internal: true, reaches: 'host' }).optional(),
});
export type TabChoice = z.output<typeof tabChoice>;

export const bindingName = (description: string) =>
  plainText('NAME', description).regex(/^[\w.-]{1,100}$/, 'expected up to 100 letters, digits, _, . and -');

/** Which tab a browser command means, and how it waits for it. */
export const targetFields = {
  tab_id: tabFields.tab_id,
  tab: text('MATCH', 'Use the tab with this name, or the only one with this in its address or title').optional(),
  session: bindingName("Use this session's tab (default: SURF_SESSION)").optional(),
  window_id: wholeNumber('N', "Use this window's front tab").optional(),
  profile: text('NAME', 'Look for the tab in this profile').optional(),
  expect_url: tabFields.expect_url,
  expect_title: tabFields.expect_title,
  wait: z.boolean().default(true).describe('Fail with tab_busy rather than queue behind another command'),
  timeout: ms('Give up after this long (default: SURF_PAGE_TIMEOUT_SECONDS)').min(1).optional(),
  auto_capture: toggle('On a failure, save a screenshot and add the latest console errors').meta({ reaches: 'host' }),
  reveal: toggle('Show cookies, tokens and passwords').meta({ reaches: 'host' }),
  soft_fail: toggle('Report a failure as a warning, and exit with 0').meta({ isTerminalOnly: true }),
};
export type TargetInput = Partial<z.output<z.ZodObject<typeof targetFields>>>;

export type WithTarget<Fields extends z.ZodRawShape> = z.ZodObject<
  Omit<typeof targetFields, keyof Fields> & Fields,
  z.core.$strict
>;

/** A command's own fields, then those that name its tab. */
export function withTarget<Fields extends z.ZodRawShape>(fields: Fields): WithTarget<Fields> {
  return z.strictObject({ ...fields, ...targetFields, ...fields }) as never;
}
