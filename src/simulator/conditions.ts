import { defaultPicker, type PickerConditions } from './model-offers.ts';

/** How the site behaves now. A test changes these at will; a page reads them as it loads. */
export interface Conditions extends PickerConditions {
  skin: 'shell' | 'classic';
  /** `handoff` moves ChatGPT's stream to a WebSocket. `novel`, at any site, is a made-up format that no reader knows. */
  wire: 'delta' | 'handoff' | 'novel';
  /** Which of its real transports a site other than ChatGPT speaks. One that has fewer speaks its oldest. */
  transport: 'newest' | 'older' | 'oldest';
  /** Part-way through a reply of such a site, the text moves to a field that only the page knows. The end is as usual. */
  drifts: boolean;
  /** ChatGPT's page fetches the stored conversation as it loads. Otherwise it has only the copy in its document. */
  fetchesStored: boolean;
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
  /** The delay from the first text to the Send button. */
  sendButtonMs: number;
  /** The delay from the click to the request. */
  sendDelayMs: number;
  /** The delay from the click to the user's turn on the page. */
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
  /** The delays from a file's chip to its busy sign, and from a sent message to its file cards. */
  uploadBusyMs: number;
  fileCardsMs: number;
  /** The page leaves the last file out of a send. */
  dropsFile: boolean;
  /** The page drops each file and shows a card for another: once the file is up, or when the prompt is typed. */
  swapsFile: 'never' | 'uploaded' | 'typed';
  /** The delay from a page's first code block to its highlighter. Until then each block is an empty box. */
  highlighterMs: number;
  /** The language of the controls' labels. */
  language: 'en' | 'ja';
  /** The page posts a prompt a second time, to have a title made. */
  echoesPrompt: boolean;
  /** The page encodes a prompt so that it cannot be read, and puts it back in the editor if the reply is an error. */
  hidesPrompt: boolean;
  /** Replies in the made-up format come in a cipher that only the page can read. */
  enciphersReply: boolean;
  /** The send has moved to another path, and the request for a title is refused as one too many. */
  movesSend: boolean;
  /** `retagged`: the turns' wrappers have other tags, and no role. `sealed`: nothing of a turn can be reached. */
  turnMarkup: 'known' | 'retagged' | 'sealed';
  /** ChatGPT's page is replaced by one with none of its known elements. */
  redesigned: boolean;
  /** The seed by which every class, id and data attribute is renamed and wrappers are added. */
  scramble: number | null;
  /** Markup to draw in place of a site's own app, with the same slots. Not for ChatGPT. */
  appMarkup: string | null;
}

export const defaultConditions: Conditions = {
  skin: 'shell',
  wire: 'delta',
  transport: 'newest',
  drifts: false,
  fetchesStored: false,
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
  ...defaultPicker,
};

/** The name on the card that `swapsFile` shows. */
export const OTHER_FILE = 'holiday-budget.xlsx';

/** The cipher of `enciphersReply`: ROT13, which undoes itself. */
export const cipher = (text: string): string =>
  text.replaceAll(/[a-z]/gi, (letter) =>
    String.fromCharCode(letter.charCodeAt(0) + (letter.toLowerCase() < 'n' ? 13 : -13)),
  );
