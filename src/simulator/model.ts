import { usualPicker, type PickerConditions } from './offers.ts';

/** How the site behaves now. A test changes these at will; a page reads them as it loads. */
export interface Conditions extends PickerConditions {
  skin: 'shell' | 'classic';
  /** `handoff` moves ChatGPT's stream to a WebSocket. `novel`, at any site, is a made-up format that no reader knows. */
  wire: 'delta' | 'handoff' | 'novel';
  /** Which of its real transports a site other than ChatGPT speaks. One that has fewer speaks its oldest. */
  transport: 'newest' | 'older' | 'oldest';
  /** Part-way through a reply of such a site, the text moves to a field that only the page knows. The end is as usual. */
  drifts: boolean;
  /** `guest` has a composer and a login button; `lapsed` looks signed in, and is not; `down` answers 503. */
  access: 'open' | 'guest' | 'lapsed' | 'login' | 'challenge' | 'blocked' | 'down';
  /** The too-many-requests dialog covers the page, and open pages get it too. */
  throttled: boolean;
  /** What the account routes answer while the page itself works. */
  accountApi: 'ok' | 'unauthorized' | 'challenged';
  /** Each load replaces the login's cookie, and one that brings an older cookie ends the login. */
  rotatesLogin: boolean;
  tokenDelayMs: number;
  hydrationMs: number;
  /** From the first text to the Send button. */
  sendButtonMs: number;
  /** From the click to the request. */
  sendDelayMs: number;
  /** From the click to the user's turn on the page. */
  turnDelayMs: number;
  /** How long the address stays provisional; null is for ever. */
  provisionalMs: number | null;
  /** On a load, the newest turn appears this much later than the older ones. */
  newestTurnMs: number;
  draft: string;
  draftRestoreMs: number;
  /** Sends that the page ignores without a word: while it is hidden, or all. */
  swallow: 'none' | 'hidden' | 'all';
  sendOn: 'click' | 'pointerdown';
  copy: 'writeText' | 'write' | 'lossy' | 'broken';
  escapesMarkdown: boolean;
  /** The editor silently drops whatever is past this many characters. */
  editorLimit: number | null;
  /** Which side of the Chat/Work switch a new chat opens on; null for an account without it. */
  surface: 'chat' | 'work' | null;
  github: 'connected' | 'unconnected' | 'absent';
  /** A click on a tool or on the switch does nothing. */
  ignoresModes: boolean;
  /** The page shows another message id than the one that it sent. */
  misreportsMessage: boolean;
  /** From a file's chip to its busy sign, and from a sent message to its file cards. */
  uploadBusyMs: number;
  fileCardsMs: number;
  /** The page leaves the last file out of a send. */
  dropsFile: boolean;
  /** The page drops each file and shows a card for another: once the file is up, or when the prompt is typed. */
  swapsFile: 'never' | 'uploaded' | 'typed';
  /** From the first code block of a page to its highlighter. Until then each is an empty box. */
  highlighterMs: number;
  /** Of the controls' labels. */
  language: 'en' | 'ja';
  /** The page posts a prompt a second time, to have a title made. */
  echoesPrompt: boolean;
  /** It packs a prompt so that it cannot be read, and puts it back in the editor if the reply is an error. */
  hidesPrompt: boolean;
  /** Replies in the `novel` format, and in the other sites' own, come in a cipher that only the page can read. */
  enciphersReply: boolean;
  /** The send has moved to another path, and the request for a title is refused as one too many. */
  movesSend: boolean;
  /** `retagged`: the turns' wrappers have other tags, and no role. `sealed`: nothing of a turn can be reached. */
  turnMarkup: 'known' | 'retagged' | 'sealed';
  /** No hook of either front end is left. */
  redesigned: boolean;
  /** The seed by which every class, id and data attribute is renamed and wrappers are added. */
  scramble: number | null;
  /** Markup to draw in place of a site's own app, with the same slots. Not for ChatGPT. */
  appMarkup: string | null;
}

export const calm: Conditions = {
  skin: 'shell',
  wire: 'delta',
  transport: 'newest',
  drifts: false,
  access: 'open',
  throttled: false,
  accountApi: 'ok',
  rotatesLogin: false,
  tokenDelayMs: 0,
  hydrationMs: 0,
  sendButtonMs: 0,
  sendDelayMs: 0,
  turnDelayMs: 0,
  provisionalMs: 0,
  newestTurnMs: 0,
  draft: '',
  draftRestoreMs: 0,
  swallow: 'none',
  sendOn: 'click',
  copy: 'writeText',
  escapesMarkdown: false,
  editorLimit: null,
  surface: null,
  github: 'connected',
  ignoresModes: false,
  misreportsMessage: false,
  uploadBusyMs: 0,
  fileCardsMs: 0,
  dropsFile: false,
  swapsFile: 'never',
  highlighterMs: 0,
  language: 'en',
  echoesPrompt: false,
  hidesPrompt: false,
  enciphersReply: false,
  movesSend: false,
  turnMarkup: 'known',
  redesigned: false,
  scramble: null,
  appMarkup: null,
  ...usualPicker,
};

/** The name on the card that `swapsFile` shows. */
export const OTHER_FILE = 'holiday-budget.xlsx';

export const RESEARCH_HOST = 'connector-openai-deep-research.web-sandbox.oaiusercontent.com';

interface Research {
  status: 'planning' | 'researching' | 'completed';
  report?: string;
}

/** The modes that a message was sent in. */
export interface Manner {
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

/** One moment of a turn, as the server has it. */
export type Beat =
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
export interface Card {
  id: string;
  name: string;
  type: string;
  size: number;
}

export interface Turn {
  /** That of the user's message. */
  id: string;
  prompt: string;
  beats: Beat[];
  /** The model that answers, if not the usual one. */
  model?: string;
  cards?: Card[];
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

/** What a turn's beats add up to. */
export interface Reply {
  /** Each rewrite is a message of its own. */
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

/** ROT13, which undoes itself. */
export const cipher = (text: string): string =>
  text.replaceAll(/[a-z]/gi, (letter) =>
    String.fromCharCode(letter.charCodeAt(0) + (letter.toLowerCase() < 'n' ? 13 : -13)),
  );

export const MODEL = 'gpt-5-6-thinking';

export const answerId = (turnId: string, rewrites: number): string =>
  `a${String(rewrites).padStart(3, '0')}${turnId.slice(4)}`;

export function replyOf({ id, beats }: Turn): Reply {
  const reply: Omit<Reply, 'messageId'> = { text: '', notes: [], images: [], posing: false, error: null, ending: null };
  let rewrites = 0;
  for (const beat of beats) {
    if (beat.kind === 'text') reply.text += beat.text;
    else if (beat.kind === 'think') reply.notes.push(beat.note);
    else if (beat.kind === 'image') reply.images.push(beat.id);
    else if (beat.kind === 'research') reply.research = beat;
    else if (beat.kind === 'pose') reply.posing = beat.finished;
    else if (beat.kind === 'rewrite') [reply.text, rewrites] = ['', rewrites + 1];
    else if (beat.kind === 'error') [reply.error, reply.failure, reply.ending] = [beat.text, beat, 'error'];
    else if (beat.kind === 'end') reply.ending = beat.how;
  }
  return { ...reply, messageId: answerId(id, rewrites) };
}

export const FULL_NOTICE =
  "You've reached the maximum length for this conversation, but you can keep talking by starting a new chat.";

/** What the server hands a page as it loads. */
export interface Boot {
  conditions: Conditions;
  conversation: Conversation | null;
  recent: { id: string; title: string }[];
}
