export const AGENT_GLOBAL = 'surfAgent';
export const CHANGE_BINDING = 'surfChanged';

/** One front end of a site, as CSS selectors. Only visible elements count. */
export interface Layout {
  name: string;
  /** Present in this front end and in no other. */
  marker: string;
  composer: string;
  send: string;
  stop: string;
  /** The text of a message of the user's. */
  userText: string;
  /** An attribute of that text, or of an ancestor, that holds the message's id. */
  userId: string;
  /** The body of an answer, and never of progress notes. The rest count only between our message and the next. */
  answer: string;
  answerId: string;
  answerModel: string | null;
  /** The turn's own copy button, which stands for its action bar. */
  copy: string;
  /** Shown while the site is thinking or writing. */
  activity: string;
  /** Parts of an answer's body that are not its text. */
  furniture: string;
  inlineCode: string;
  codeBlock: string;
  /** Within a code block. */
  codeText: string;
  codeHeader: string;
}

/** A notice or page that means trouble. Every condition that is given must hold. */
export interface Sign {
  code: string;
  /** `turn`: only in this round's own turn. `bare`: only on a page with no composer. */
  scope: 'page' | 'turn' | 'bare';
  selector: string;
  /** A case-blind regular expression for the element's text. */
  text?: string;
}

/** A site's tools and switches, and what a turn holds besides text. Each selector covers every front end. */
export interface ModeMap {
  plus: string;
  menuRow: string;
  /** Shows that a tool is chosen. */
  chip: string;
  /** The buttons of the Chat/Work switch, and a regular expression for the text of the second. */
  surfaceButton: string;
  workLabel: string;
  image: string;
  widget: string;
  fileButton: string;
}

export interface ModeLook {
  surface: 'chat' | 'work' | null;
  /** Each chosen tool's id and label. */
  chips: string[];
}

export interface ProductLook {
  /** Their addresses. An empty one stands for those that have yet to load. */
  images: string[];
  hasWidget: boolean;
  hasFiles: boolean;
}

export interface PageMap {
  modes: ModeMap;
  layouts: readonly Layout[];
  signs: readonly Sign[];
  /** Other conversations and the account's identity: no evidence for a sign, and masked in saved evidence. */
  private: string;
  /** Links to recent conversations, newest first. */
  recentLinks: string;
}

export interface Brief {
  page: PageMap;
  nonce: string;
}

export interface Notice {
  code: string;
  text: string;
}

export interface AnswerLook {
  id: string | null;
  model: string | null;
  chars: number;
  tail: string;
  /** Changes with any rewrite. */
  digest: number;
}

/** This round's message and whatever answers it. */
export interface TurnLook extends ProductLook {
  /** Among the user's messages that the page has drawn. */
  index: number;
  messageId: string | null;
  answer: AnswerLook | null;
  generating: boolean;
  hasActions: boolean;
  notice: Notice | null;
}

export interface LatchLook {
  id: string;
  status: 'armed' | 'fired' | 'revoked';
  /** Why it blocked a click, if it did. */
  mismatch: string | null;
}

export interface Look extends ModeLook {
  url: string;
  layout: string | null;
  hasComposer: boolean;
  /** The composer holds this round's prompt. */
  hasOurDraft: boolean;
  hasMessages: boolean;
  hasStop: boolean;
  isHidden: boolean;
  notice: Notice | null;
  turn: TurnLook | null;
  latch: LatchLook | null;
  /** How long this document has stood hidden and untouched since we loaded it; zero if a person may be using it. */
  abandonedMs: number;
}

export type Arming = 'armed' | 'text_differs' | 'no_send_button' | 'covered';

export interface Point {
  x: number;
  y: number;
}
