import type { Conditions } from '../conditions.ts';
import type { Conversation } from '../conversation.ts';

/** What the server hands a page as it loads. */
export interface PageData {
  conditions: Conditions;
  conversation: Conversation | null;
  recent: { id: string; title: string }[];
}
