import { discussionWriters } from './discussions.ts';
import { documentWriters } from './documents.ts';
import type { Writer } from './markdown.ts';

export const writers = { ...discussionWriters, ...documentWriters } satisfies Record<string, Writer>;
export type WriterName = keyof typeof writers;
