/** How help, the reference and MCP group the commands. A word stands for itself and for its family: `tab` for `tab.list`. */
export const areas = {
  rounds: {
    title: 'Rounds',
    summary: 'Put prompts to the chat sites, and collect the answers.',
    words:
      'ask result follow status rounds watch show cancel retry recover resend delete extract download sources verify panel',
  },
  engine: {
    title: 'Engine',
    summary: 'Run the engine, and see to its accounts and profiles.',
    words:
      'dashboard login account profiles providers models bind up down drain service doctor config logs reap backup restore',
  },
  setup: {
    title: 'Set-up',
    summary: 'Connect a browser or an agent, or try surf out.',
    words: 'install setup uninstall extension extreload swlogs cdp start stop reset mcp skills completion demo sim',
  },
  tabs: {
    title: 'Tabs',
    summary: 'Choose, open and close sessions, tabs, windows and frames.',
    words: 'session tab window frame focus tabs open close activate new-tab tab-switch tab-close tab-cleanup',
  },
  look: {
    title: 'Look',
    summary: 'Read a page, or take its picture.',
    words:
      'read page text snapshot get-dom search find locate element measure screenshot snap snap-container shot record fetch',
  },
  act: {
    title: 'Act',
    summary: 'Navigate, click, type and wait.',
    words:
      'go navigate nav back forward reload click mouse-click type fill clear paste key press hover drag select form ' +
      'upload scroll dialog js eval evaluate batch wait',
  },
  inspect: {
    title: 'Inspect',
    summary: "See a page's console, traffic, cookies and speed, and emulate devices.",
    words:
      'console network net cookie history bookmarks bookmark emulate unemulate zoom resize perf animate-audit ' +
      'perf-audit grid health smoke activity mark release note',
  },
  perception: {
    title: 'Perception',
    summary: 'Sum up a page, and say what has changed on it.',
    words: 'perceive annotate scene',
  },
  workflows: {
    title: 'Workflows',
    summary: 'Run many steps as one durable job.',
    words: 'do runs resume workflow playbook pb use',
  },
  ai: {
    title: "Other tools' rounds",
    summary: 'Rounds, as the tools that surf replaces spell them.',
    words: 'oracle chatgpt claude gemini grok kimi perplexity aistudio webgpt web sanity web-ai',
  },
};

export type Area = keyof typeof areas;

export const areaNames = Object.keys(areas) as Area[];
export const browserAreas = ['tabs', 'look', 'act', 'inspect', 'perception'] as const satisfies Area[];

export const familyOf = (name: string): string => name.split(/[ .]/)[0]!;

export function areaOf(name: string): Area {
  return areaNames.find((area) => areas[area].words.split(' ').includes(familyOf(name))) ?? 'engine';
}
