/** How help, the reference and MCP group the commands. */
export const helpTopics = {
  rounds: {
    title: 'Rounds',
    summary: 'Put prompts to the chat sites, and collect the answers.',
  },
  engine: {
    title: 'Engine',
    summary: 'Run the engine, and see to its accounts and profiles.',
  },
  setup: {
    title: 'Set-up',
    summary: 'Connect a browser or an agent, or try surf out.',
  },
  tabs: {
    title: 'Tabs',
    summary: 'Choose, open and close sessions, tabs, windows and frames.',
  },
  look: {
    title: 'Look',
    summary: 'Read a page, or take its picture.',
  },
  act: {
    title: 'Act',
    summary: 'Navigate, click, type and wait.',
  },
  inspect: {
    title: 'Inspect',
    summary: "See a page's console, traffic, cookies and speed, and emulate devices.",
  },
  perception: {
    title: 'Perception',
    summary: 'Sum up a page, and say what has changed on it.',
  },
  web: {
    title: 'Web',
    summary: 'Read any address as Markdown, and search the web.',
  },
  workflows: {
    title: 'Workflows',
    summary: 'Run many steps as one durable job.',
  },
  ai: {
    title: "Other tools' rounds",
    summary: 'Rounds, as the tools that surf replaces spell them.',
  },
};

export type Topic = keyof typeof helpTopics;

export const helpTopicNames = Object.keys(helpTopics) as Topic[];
export const browserTopics = ['tabs', 'look', 'act', 'inspect', 'perception'] as const satisfies Topic[];

export const familyOf = (name: string): string => name.split(/[ .]/)[0]!;

export const isBrowserTopic = (topic: Topic): boolean => browserTopics.some((one) => one === topic);
