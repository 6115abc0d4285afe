export const browserNames = [
  'chrome',
  'chromium',
  'chrome-beta',
  'chrome-dev',
  'chrome-canary',
  'brave',
  'edge',
  'vivaldi',
  'arc',
] as const;

export type BrowserName = (typeof browserNames)[number];
