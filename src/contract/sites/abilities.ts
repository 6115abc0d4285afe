/** What a site may be able to do beyond answering a prompt, each in the words that a refusal uses. */
export const abilities = {
  follow: 'go on in a conversation',
  model: 'choose a model',
  effort: 'choose an effort',
  files: 'attach files',
  images: 'fetch generated images',
  downloads: 'fetch generated files',
  search: 'choose web search',
  research: 'run research',
  github: 'choose the GitHub tool',
  work: 'use Work',
  temporary: 'use a temporary chat',
  archive: 'archive a conversation',
  projects: "manage a project's sources",
  youtube: 'ask about a YouTube video',
} as const;

export type Ability = keyof typeof abilities;
