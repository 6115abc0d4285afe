/** WebGPT's name for a provider's site. Both of surf's Groks are one site to it. */
export const siteOf = (provider: string): string => provider.replace(/^grok-x$/, 'grok');

/** WebGPT's name for a site as an oracle, such as `webgemini`. The names of its files start with this. */
export const oracleOf = (provider: string): string => (provider === 'chatgpt' ? 'webgpt' : `web${siteOf(provider)}`);

/** Another site's files have its name where WebGPT's fields have ChatGPT's, as in `submitted_to_gemini`. */
export function withSiteInFieldNames<Fields extends object>(provider: string, fields: Fields): Fields {
  const renamed = Object.entries(fields).map(([name, value]) => [name.replace('chatgpt', siteOf(provider)), value]);
  return Object.fromEntries(renamed) as Fields;
}
