/** `%{City}` stands for a row's cell in that column, and `%%{` for `%{` itself, as in a workflow. */
const PLACEHOLDER = /%%\{|%\{([^{}]*)\}/g;

/** The columns that a prompt names, each once. */
export const columnsIn = (template: string): string[] => [
  ...new Set([...template.matchAll(PLACEHOLDER)].flatMap(([, name]) => name?.trim() ?? [])),
];

/** Fills a prompt in one pass, so a cell's own `%{…}` stays as it is. */
export const render = (template: string, cellOf: (column: string) => string): string =>
  template.replaceAll(PLACEHOLDER, (_, name: string | undefined) => (name === undefined ? '%{' : cellOf(name.trim())));
