type Input = Record<string, unknown>;

const TAB_FIELDS = ['tab_id', 'tab', 'session', 'window_id'];

/**
 * One command of a batch, with those of the batch's flags that it takes. A tab that it names wins. What is expected
 * of the tab holds for the first alone, since that may leave the page.
 */
export function stepInput(fields: string[], given: Input, shared: Input, isFirst: boolean): Input {
  const snakeCase = (name: string): string => name.replaceAll(/-(?=.)|(?<=[a-z])(?=[A-Z])/g, '_').toLowerCase();
  const own = Object.fromEntries(Object.entries(given).map(([name, value]) => [snakeCase(name), value]));
  const hasTab = TAB_FIELDS.some((field) => field in own);
  const applies = ([field, value]: [string, unknown]): boolean =>
    value !== undefined &&
    fields.includes(field) &&
    !(hasTab && TAB_FIELDS.includes(field)) &&
    (isFirst || !field.startsWith('expect_'));
  return { ...Object.fromEntries(Object.entries(shared).filter(applies)), ...own };
}
