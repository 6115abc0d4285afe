import { z } from 'zod';
import { ignoredToggle, inputPath, text, toggle } from '../../contract/fields.ts';
import type { InputOf } from '../../contract/index.ts';
import { projectFields, tabFields } from '../../contract/tabs/fields.ts';

/** WebGPT's flags for saying which tab is meant. */
export const target = z.object({
  tab_id: tabFields.tab_id,
  url: tabFields.tab_url,
  expect_url: tabFields.expect_url,
  expect_title: tabFields.expect_title,
  allow_unverified_tab_id: toggle('Take a bare --tab-id although several tabs are on the site'),
  project: projectFields.project,
  browser_oracle_from: inputPath(
    'Look for the project from this folder up, not from the current one',
    'DIR',
  ).optional(),
  profile: text('NAME', 'Look for the tab only in this profile').optional(),
  activate: z.boolean().default(true).describe('Take no focus, which is never taken anyway'),
  allow_foreground_controlled: ignoredToggle('a tab that is in front is always allowed'),
});
export type Target = z.output<typeof target>;

export const isOn = (variable: string): boolean => /^(1|true)$/i.test(process.env[variable]?.trim() ?? '');

export const namesTab = ({ tab_id, url }: Partial<Target>): boolean => tab_id !== undefined || url !== undefined;

/** The flags of a command that needs an open tab, and looks up no project. */
export const openTabFlags = target.omit({ project: true, browser_oracle_from: true }).shape;

/** The flags that name an open tab, as surf's own fields. */
export function openTabOf({ tab_id, url, expect_url, expect_title, profile }: Partial<Target>) {
  return { tab_id, tab_url: url, expect_url, expect_title, profile };
}

/** All the flags for a tab, as surf's own fields. */
export function tabChoiceOf(flags: Partial<Target>, folder: string): InputOf<'tab.check'> {
  return {
    ...openTabOf(flags),
    project: flags.project,
    distrust_id: !flags.allow_unverified_tab_id,
    project_from: namesTab(flags) ? undefined : (flags.browser_oracle_from ?? folder),
  };
}

export function targetOptions({ tab_id, url, expect_url, expect_title, project }: Partial<Target>) {
  return { tabId: tab_id, url, expectUrl: expect_url, expectTitle: expect_title, project };
}
