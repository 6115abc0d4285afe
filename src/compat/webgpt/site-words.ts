/** Both of our Groks are one to the manual. */
export const siteOf = (provider: string): string => provider.replace(/^grok-x$/, 'grok');

/** What the manual calls a site's seat, and starts the names of its files with. */
export const oracleOf = (provider: string): string => (provider === 'chatgpt' ? 'webgpt' : `web${siteOf(provider)}`);

/** Another site's files have its name where WebGPT's fields have ChatGPT's, as in `submitted_to_gemini`. */
export function inWordsOf<Fields extends object>(provider: string, fields: Fields): Fields {
  const renamed = Object.entries(fields).map(([name, value]) => [name.replace('chatgpt', siteOf(provider)), value]);
  return Object.fromEntries(renamed) as Fields;
}
