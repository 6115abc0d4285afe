export const code = (text: string | number): string => `\`${text}\``;
export const fenced = (language: string, lines: string[]): string => [`\`\`\`${language}`, ...lines, '```'].join('\n');
export const blocks = (...parts: string[]): string => parts.filter(Boolean).join('\n\n');

export const GENERATED = '<!-- Generated from the declarations by `npm run docs`. -->';

/** As GitHub makes it from a heading. */
export const anchorOf = (heading: string): string => heading.replaceAll(/[^\w -]/g, '').replaceAll(' ', '-');

export function table(headings: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [headings, headings.map(() => '---'), ...rows].map(line).join('\n');
}
