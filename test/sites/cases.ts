/** What differs from one site to the next in the conformance suite. Every provider needs a row. */
export interface Case {
  /** What the answer has for a cited source, if not a link with its title. */
  citation?: string;
  /** A name that a user might give, and the model that the site is then asked for. */
  model?: [name: string, sent: string];
  effort?: [name: string, sent: string];
  /** A visitor who is not signed in is shown the app, and a sign of that. */
  showsGuests?: boolean;
}

export const cases: Record<string, Case> = {
  chatgpt: { model: ['5.5', 'gpt-5-5-thinking'], effort: ['high', 'extended'], showsGuests: true },
  claude: { model: ['opus 4.7', 'Opus 4.7'], effort: ['xhigh', 'Extra'] },
  gemini: {
    // Its stream's citations are not known.
    citation: '',
    model: ['pro', '3.1 Pro'],
    effort: ['extended', 'Extended thinking'],
    showsGuests: true,
  },
  grok: { model: ['thinking', 'Expert'], showsGuests: true },
  'grok-x': { model: ['grok-4.20-beta', 'Grok 4.20 Beta'], showsGuests: true },
  kimi: { model: ['k3', 'K3'], showsGuests: true },
  perplexity: {
    citation: '[[1]](https://almanac.example/tides)',
    model: ['sonar', 'Sonar 2'],
    effort: ['thinking', 'Thinking'],
    showsGuests: true,
  },
  deepseek: {},
  aistudio: {
    model: ['gemini-3-flash-preview', 'Gemini 3 Flash Preview'],
    effort: ['low', 'Low'],
  },
  'aistudio-build': { model: ['gemini-3.1-pro-preview', 'Gemini 3.1 Pro Preview'] },
};
