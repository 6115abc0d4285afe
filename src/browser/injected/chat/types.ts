export const AGENT_GLOBAL = 'surfAgent';
export const CHANGE_BINDING = 'surfChanged';
/** What stands for a selector, or a regular expression, that a site leaves out. Neither matches anything. */
export const NOTHING = ':not(*)';
export const NO_TEXT = '(?!)';
/** What stands in a rebuilt answer for a listing with no text. */
export const EMPTY_LISTING = 'Empty code block';
/** A selector for a control or a sign may end in this, a case-blind regular expression for the element's text, and `)`. */
export const SAYING = '::text(';

/** One front end of a site, as CSS selectors. Only visible elements count. */
export interface Layout {
  name: string;
  /** Present in this front end and in no other. */
  marker: string;
  composer: string;
  /** What the editor takes exactly: a pasted slice of HTML (ProseMirror), pasted text (Lexical), or only typing (Quill). */
  paste: 'html' | 'text' | 'none';
  /** A longer paste might be turned into an attachment. */
  pasteChars: number;
  send: string;
  stop: string;
  /** The text of a message of the user's. */
  userText: string;
  /** An attribute of that text, or of an ancestor, that holds the message's id. */
  userId: string | null;
  /** The body of an answer, and never of progress notes. The rest count only between our message and the next. */
  answer: string;
  /** Its blocks are parts of one text. Otherwise the last replaces the others. */
  joinsAnswer: boolean;
  answerId: string | null;
  answerModel: string | null;
  /** In a turn once it is over: its action bar, as a rule. */
  finished: string;
  /** The turn's own copy button, if it is known to give Markdown. */
  copy: string;
  /** If that button only opens a menu: a case-blind regular expression for the item that copies. */
  copyItem: string | null;
  /** Shown while the site is thinking or writing. */
  activity: string;
  /** A case-blind regular expression for an answer that looks finished, and only says that the real one is to come. */
  holdingText: string;
  /** Parts of an answer's body that are not its text. */
  furniture: string;
  /** A box in an answer that stands for a file, a report or a widget. Only its title is kept. */
  card: string;
  /** A source's pill in the text. */
  citation: string;
  inlineCode: string;
  codeBlock: string;
  /** Within a code block. */
  codeText: string;
  codeHeader: string;
}

/** The parts of a page that the fallback can find when their selectors miss. */
export type Hook = 'composer' | 'send' | 'stop' | 'userText' | 'answer' | 'finished' | 'copy';

export interface HookReport {
  /** Null if the site has none. */
  selector: string | null;
  matches: boolean;
  /** A selector for what the fallback finds in its place. */
  instead: string | null;
}

export type Lack = 'onlyThinking' | 'noSentinel' | 'stillAtWork' | 'placeholder' | 'noActionBar' | 'noClearStart';

export interface Checkup {
  hooks: Record<Exclude<Hook, 'stop'> | 'picker.trigger', HookReport>;
  answer: { start: string } | null;
  /** What keeps the page alone from proving the turn's answer. */
  lacks: Lack[];
}

/** A notice or page that means trouble. Every condition that is given must hold. */
export interface Sign {
  code: string;
  /**
   * `turn`: only in this round's own turn. `bare`: only on a page with no composer. `answer`: the site's notice comes as
   * the answer itself, which is then over and has no sentinel; `selector` is not used.
   */
  scope: 'page' | 'turn' | 'bare' | 'answer';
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

export interface PickerMap {
  trigger: string;
  menu: string;
  /** Within the menu. A row is checked or locked if it, or something in it, matches. */
  row: string;
  checked: string;
  locked: string;
  /** A case-blind regular expression for the item behind which the rest of the models are. */
  moreModels: string;
  /** The item that swaps the menu's views: by a selector, or by a case-blind regular expression for its text. */
  toggle: string;
  toggleText: string;
  /** From least to most, each with its other labels. */
  efforts: Record<string, string[]>;
  /** The effort that has no row: it holds while none is ticked, and a ticked row is pressed again to get back to it. */
  plainEffort: string | null;
  /** Where the efforts have a button and a menu of their own. */
  effortMenu: Pick<PickerMap, 'trigger' | 'menu' | 'row' | 'checked'> | null;
  /** Only the rows that are in view are drawn. */
  isVirtual: boolean;
  /** Escape may do nothing, or far more. */
  closesBy: 'escape' | 'trigger';
  /** Texts, anywhere on the page, by which the site says that another model answers for those whose button reads `of`. */
  limits: { text: string; of: string }[];
}

export interface FilesMap {
  /** The composer's. The next four are looked for in it. */
  form: string;
  /** The one that takes any kind of file. Without one, files are pasted into the composer. */
  input: string;
  /** Opens the menu in which alone the input is mounted. */
  opener: string;
  chip: string;
  remove: string;
  busy: string;
  /** Where the site says that it has refused a file, and a case-blind regular expression for that. */
  notice: string;
  noticeText: string;
  /** Around a message of the user's and its files. */
  message: string;
  /** One for each file of a message, where the names are not shown in full. */
  card: string;
}

export interface PageMap {
  picker: PickerMap;
  files: FilesMap;
  modes: ModeMap;
  /** At least one. */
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
  /** False if the fallback cannot tell where it starts, or whether it is an answer at all. */
  isSure: boolean;
  /** It stands under a heading that may be that of thinking, or the sentinel comes again after it. */
  mayBeThinking: boolean;
  /** A part of it is still a placeholder. */
  isLoading: boolean;
}

/** One way to draw the line around the answer. A page that is sure of its answer has only one. */
export interface AnswerReading {
  html: string;
  /** The prose before it that this reading takes for notes. */
  leftOut: string[];
}

/** This round's message and whatever answers it. */
export interface TurnLook extends ProductLook {
  /** Among the user's messages that the page has drawn, if they can be counted. */
  index: number | null;
  isLast: boolean;
  messageId: string | null;
  answer: AnswerLook | null;
  generating: boolean;
  hasActions: boolean;
  /** Its action bar or the composer is disabled, as some are while a turn is written. */
  isLocked: boolean;
  notice: Notice | null;
}

export interface LatchLook {
  id: string;
  status: 'armed' | 'fired' | 'revoked';
  /** Why it blocked a click, if it did. */
  mismatch: string | null;
}

export interface PageSnapshot extends ModeLook {
  url: string;
  layout: string | null;
  /** What no known selector finds, and the fallback does. */
  fallback: Hook[];
  hasComposer: boolean;
  /** The composer holds this round's prompt. */
  hasOurDraft: boolean;
  hasMessages: boolean;
  hasStop: boolean;
  isHidden: boolean;
  /** As the page declares it. */
  language: string;
  pickerLabel: string | null;
  notice: Notice | null;
  turn: TurnLook | null;
  latch: LatchLook | null;
  /** How long this document has stood hidden and untouched since we loaded it; zero if a person may be using it. */
  abandonedMs: number;
}

export interface MenuRow {
  label: string;
  isChecked: boolean;
  isLocked: boolean;
  /** A view that is not in front can be read, but not used. */
  isUsable: boolean;
}

export interface MenuLook {
  /** Of the picker's button; null if there is none. */
  label: string | null;
  isOpen: boolean;
  rows: MenuRow[];
  /** The items that lead to more of the menu. */
  doors: string[];
  slider: { label: string; stop: number; lastStop: number; isLocked: boolean } | null;
  note: string | null;
}

export type PickerAct =
  | { kind: 'open' }
  | { kind: 'close' }
  | { kind: 'row' | 'door'; index: number }
  | { kind: 'slide'; by: number }
  /** Null is the slider. */
  | { kind: 'hover'; row: number | null };

export type PickerStep = 'arrive' | 'models' | 'efforts' | 'read' | 'setModel' | 'setEffort' | 'setStop' | 'close';

export interface PickerReply {
  value?: unknown;
  failure?: { message: string; note?: string };
}

export interface NamedFile {
  name: string;
  isImage: boolean;
}

/** A file as a page shows it, in the composer or on a message. */
export interface FileCard {
  texts: string[];
  /** From its attributes, such as a title. */
  labels: string[];
}

export interface FilesLook {
  chips: FileCard[];
  isBusy: boolean;
  refusal: string | null;
}

/** What must hold at the click, beside the text: the picker's label, unless null, and these files, unless none. */
export interface Expected {
  pickerLabel: string | null;
  files: NamedFile[];
}

export type Arming = 'armed' | 'model_differs' | 'files_differ' | 'text_differs' | 'no_send_button' | 'covered';

export interface Point {
  x: number;
  y: number;
}
