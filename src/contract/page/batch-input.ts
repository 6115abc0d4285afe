type Input = Record<string, unknown>;

/** The fields by which a command names its tab. */
export const TAB_FIELDS = ['tab_id', 'tab', 'session', 'window_id'];

/** Replaces `--tab` or `--window-id` by the tab's id. After an action that leaves the page, they could mean another tab. */
export async function withTabResolved(
  flags: Input,
  find: (target: Input) => Promise<{ tab_id: number }>,
): Promise<Input> {
  const { tab, window_id, ...rest } = flags;
  if (tab === undefined && window_id === undefined) return flags;
  const { tab_id, session, profile } = rest;
  return { ...rest, tab_id: (await find({ tab, window_id, tab_id, session, profile })).tab_id };
}

/**
 * The input of one of a batch's actions: its own, and those of the batch's flags that it takes. A tab that it names
 * wins. The `--expect` flags hold only for the first action, since that may leave the page.
 */
export function actionInput(fields: string[], own: Input, shared: Input, isFirst: boolean): Input {
  const hasTab = TAB_FIELDS.some((field) => field in own);
  const applies = ([field, value]: [string, unknown]): boolean =>
    value !== undefined &&
    fields.includes(field) &&
    !(hasTab && TAB_FIELDS.includes(field)) &&
    (isFirst || !field.startsWith('expect_'));
  return { ...Object.fromEntries(Object.entries(shared).filter(applies)), ...own };
}
