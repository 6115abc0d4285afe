import type { Reply } from '../../conversation.ts';

export interface TurnView {
  index: number;
  messageId: string;
  conversationId: string;
  prompt: string;
  isFolded: boolean;
  model: string;
  /** The markup of the user's files. */
  cards: string;
  reply: Reply;
  /** Whether the turn is over, or is drawn as if it were. */
  looksFinished: boolean;
}

export type Role = 'voice' | 'send' | 'stop';

/** A front end's markup. `data-sim` marks what the page's own script looks for; no adapter may rely on it. */
export interface Skin {
  /** The whole app, with the slots `thread`, `form`, `editor` and `primary`. */
  main: string;
  editorAttributes: Record<string, string>;
  primary: Record<Role, Record<string, string>>;
  turn(view: TurnView): string;
  notice(text: string): string;
}
