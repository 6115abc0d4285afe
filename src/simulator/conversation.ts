export const RESEARCH_HOST = 'connector-openai-deep-research.web-sandbox.oaiusercontent.com';

interface Research {
  status: 'planning' | 'researching' | 'completed';
  report?: string;
}

/** The modes that a message was sent in. */
export interface SendModes {
  hints: string[];
  kind: string;
  project?: string;
  power?: number;
  isTemporary: boolean;
}

/** How a turn ended: normally, by Stop, at the length limit, or by the site's filter. */
export type Ending = 'stop' | 'interrupted' | 'max_tokens' | 'refused';

/** An error that a site reports in place of an answer, or of the rest of one. */
export interface Failure {
  text: string;
  /** It is a usage limit, which each format marks in its own way. */
  isLimit?: boolean;
  /** When the limit lifts, in Unix milliseconds. Only some formats can say it. */
  resetsAt?: number;
}

/** A page that an answer cites. */
export interface Source {
  title: string;
  url: string;
}

/** One change to a turn, as the server generates it. */
export type TurnUpdate =
  | { kind: 'think'; note: string }
  | { kind: 'text'; text: string }
  | { kind: 'image'; id: string }
  /** Research goes on in its widget, after the turn's stream has ended. */
  | ({ kind: 'research' } & Research)
  /** The text so far was a preamble; the answer proper replaces it. */
  | { kind: 'rewrite' }
  /** The page hides Stop and shows the action bar, or undoes that, although the turn goes on. */
  | { kind: 'pose'; finished: boolean }
  /** The page's main thread never returns. */
  | { kind: 'hang' }
  | ({ kind: 'error' } & Failure)
  | { kind: 'end'; how: Ending };

/** A file of the user's, as a message shows it. */
export interface FileCard {
  id: string;
  name: string;
  type: string;
  size: number;
}

export interface Turn {
  /** The id of the user's message. */
  id: string;
  prompt: string;
  updates: TurnUpdate[];
  /** The model that answers, if not the usual one. */
  model?: string;
  cards?: FileCard[];
  /** What the answer will cite. A site searches first, so it knows them from the start. */
  sources?: Source[];
}

export interface Conversation {
  id: string;
  site: string;
  turns: Turn[];
  isArchived?: boolean;
  isFull: boolean;
}

/** The state of an answer: what its turn's updates add up to. */
export interface Reply {
  /** The id of the newest message. Each rewrite starts another. */
  messageId: string;
  text: string;
  notes: string[];
  images: string[];
  research?: Research;
  posing: boolean;
  error: string | null;
  failure?: Failure;
  ending: Ending | 'error' | null;
}

export const MODEL = 'gpt-5-6-thinking';

export const answerId = (turnId: string, rewrites: number): string =>
  `a${String(rewrites).padStart(3, '0')}${turnId.slice(4)}`;

export function replyOf({ id, updates }: Turn): Reply {
  const reply: Omit<Reply, 'messageId'> = { text: '', notes: [], images: [], posing: false, error: null, ending: null };
  let rewrites = 0;
  for (const update of updates) {
    if (update.kind === 'text') reply.text += update.text;
    else if (update.kind === 'think') reply.notes.push(update.note);
    else if (update.kind === 'image') reply.images.push(update.id);
    else if (update.kind === 'research') reply.research = update;
    else if (update.kind === 'pose') reply.posing = update.finished;
    else if (update.kind === 'rewrite') [reply.text, rewrites] = ['', rewrites + 1];
    else if (update.kind === 'error') [reply.error, reply.failure, reply.ending] = [update.text, update, 'error'];
    else if (update.kind === 'end') reply.ending = update.how;
  }
  return { ...reply, messageId: answerId(id, rewrites) };
}

export const FULL_NOTICE =
  "You've reached the maximum length for this conversation, but you can keep talking by starting a new chat.";

/** What the account has chosen, by the labels of the site's own menus. */
export interface Chosen {
  model: string | null;
  effort: string | null;
  tool?: string | null;
}
