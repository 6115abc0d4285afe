export const CHAT_GLOBAL = 'surfAgent';
export const CHANGE_BINDING = 'surfChanged';
/** The defaults for a selector and a regular expression that a site omits. Neither matches anything. */
export const NOTHING = ':not(*)';
export const NO_TEXT = '(?!)';
/** The placeholder text for a code block that has no code, in a rebuilt answer. */
export const EMPTY_CODE_BLOCK = 'Empty code block';
/** A selector for a control or a notice may end in `::text(REGEX)`, which filters by text, ignoring case. */
export const TEXT_FILTER = '::text(';

/** One front end of a site, as CSS selectors. Only visible elements count. */
export interface Layout {
  name: string;
  /** Matches in this front end and in no other. */
  marker: string;
  composer: string;
  /** The input that the editor keeps exactly: pasted HTML (ProseMirror), pasted text (Lexical) or typing (Quill). */
  paste: 'html' | 'text' | 'none';
  /** The longest single paste. The site might turn a longer one into an attachment. */
  pasteChars: number;
  send: string;
  stop: string;
  /** The text of a user message. */
  userText: string;
  /** An attribute of that text, or of an ancestor, that holds the message's id. */
  userId: string | null;
  /** An answer's body, never progress notes. The selectors below count only between our message and the next. */
  answer: string;
  /** Whether several matches of `answer` are parts of one text. If not, the last match replaces the others. */
  joinsAnswer: boolean;
  answerId: string | null;
  answerModel: string | null;
  /** An element that appears in a turn once the turn is over: usually its action bar. */
  finished: string;
  /** The turn's own copy button, if it is known to give Markdown. */
  copy: string;
  /** If the copy button only opens a menu: a case-insensitive regular expression for the item that copies. */
  copyItem: string | null;
  /** Shown while the site is thinking or writing. */
  activity: string;
  /** A case-insensitive regular expression for an answer that looks finished but only announces the real answer. */
  holdingText: string;
  /** Parts of an answer's body that are not its text. */
  furniture: string;
  /** A box in an answer that represents a file, a report or a widget. Only its title is kept. */
  card: string;
  /** An inline citation pill. */
  citation: string;
  inlineCode: string;
  codeBlock: string;
  /** The code and the header, within a code block. */
  codeText: string;
  codeHeader: string;
}

/** The `Layout` selectors for which the fallback can find the element when the selector misses. */
export type SelectorName = 'composer' | 'send' | 'stop' | 'userText' | 'answer' | 'finished' | 'copy';

export interface SelectorResult {
  /** Null if the site defines no such selector. */
  selector: string | null;
  matches: boolean;
  /** A suggested selector for the element that the fallback found instead. */
  instead: string | null;
}

export type MissingProof =
  'onlyThinking' | 'noSentinel' | 'stillAtWork' | 'placeholder' | 'noActionBar' | 'noClearStart';

/** What `surf doctor` reports about a site's selectors on one page. */
export interface SelectorReport {
  hooks: Record<Exclude<SelectorName, 'stop'> | 'picker.trigger', SelectorResult>;
  answer: { start: string } | null;
  /** Why the page alone cannot prove the turn's answer. */
  lacks: MissingProof[];
}

/** A rule that recognises an error notice or page. Every condition that is given must hold. */
export interface NoticeRule {
  code: string;
  /**
   * `turn`: only in this round's own turn. `bare`: only on a page with no composer. `answer`: the notice is the
   * answer's own text, in a finished answer that has no sentinel; `selector` is not used.
   */
  scope: 'page' | 'turn' | 'bare' | 'answer';
  selector: string;
  /** A case-insensitive regular expression for the element's text. */
  text?: string;
}

/** Selectors for a site's tools and switches, and for a turn's non-text content. Each covers every front end. */
export interface ModeMap {
  plus: string;
  menuRow: string;
  /** The chip that shows a selected tool. */
  chip: string;
  /** The buttons of the Chat/Work switch, and a regular expression for the Work button's text. */
  surfaceButton: string;
  workLabel: string;
  image: string;
  widget: string;
  fileButton: string;
}

export interface ModeSnapshot {
  surface: 'chat' | 'work' | null;
  /** Each selected tool's id and label. */
  chips: string[];
}

export interface ProductSnapshot {
  /** The images' URLs. An empty string represents the images that have not loaded yet. */
  images: string[];
  hasWidget: boolean;
  hasFiles: boolean;
}

export interface PickerMap {
  trigger: string;
  menu: string;
  /** A row of the menu. A row is checked or locked if it, or an element in it, matches that selector. */
  row: string;
  checked: string;
  locked: string;
  /** A case-insensitive regular expression for the item that reveals the remaining models. */
  moreModels: string;
  /** The item that switches the menu's view: a selector, and a case-insensitive regular expression for its text. */
  toggle: string;
  toggleText: string;
  /** The effort levels from lowest to highest, each with its alternative labels. */
  efforts: Record<string, string[]>;
  /** The effort that has no row. It applies while no row is checked; pressing the checked row returns to it. */
  plainEffort: string | null;
  /** Set if the efforts have their own button and menu. */
  effortMenu: Pick<PickerMap, 'trigger' | 'menu' | 'row' | 'checked'> | null;
  /** Whether the list is virtualised, so that only the rows in view are rendered. */
  isVirtual: boolean;
  /** How to close the menu. On some sites Escape does nothing, or does more than close the menu. */
  closesBy: 'escape' | 'trigger';
  /** Notices, anywhere on the page, that another model is answering while the picker's label matches `of`. */
  limits: { text: string; of: string }[];
}

export interface FilesMap {
  /** The composer's form. The next four selectors are matched inside it. */
  form: string;
  /** The file input that accepts any type. If there is none, files are pasted into the composer. */
  input: string;
  /** The button that opens a menu, if the input is mounted only inside that menu. */
  opener: string;
  chip: string;
  remove: string;
  busy: string;
  /** Where the site reports a rejected file, and a case-insensitive regular expression for that report. */
  notice: string;
  noticeText: string;
  /** The box around a user message and its files. */
  message: string;
  /** One element per file of a sent message, for sites that do not show the names in full. */
  card: string;
}

export interface PageMap {
  picker: PickerMap;
  files: FilesMap;
  modes: ModeMap;
  /** The site's front ends. There is at least one. */
  layouts: readonly Layout[];
  signs: readonly NoticeRule[];
  /** Other conversations and the account's identity. Never searched for notices, and masked in saved evidence. */
  private: string;
  /** Links to recent conversations, newest first. */
  recentLinks: string;
}

/** What the chat script is configured with: the site's selectors, and the nonce in the round's sentinel. */
export interface ChatConfig {
  page: PageMap;
  nonce: string;
}

export interface Notice {
  code: string;
  text: string;
}

export interface AnswerSnapshot {
  id: string | null;
  model: string | null;
  chars: number;
  tail: string;
  /** A hash of the text, which changes with any rewrite. */
  digest: number;
  /** False if the fallback cannot tell where the answer starts, or whether the text is an answer at all. */
  isSure: boolean;
  /** The text is under a heading that may mark thinking, or the sentinel appears again after it. */
  mayBeThinking: boolean;
  /** A part of the answer is still a loading indicator. */
  isLoading: boolean;
}

/** One possible extent of the answer. There are several only if the page is ambiguous. */
export interface AnswerCandidate {
  html: string;
  /** The prose before the answer that this candidate treats as progress notes. */
  leftOut: string[];
}

/** This round's message and whatever answers it. */
export interface TurnSnapshot extends ProductSnapshot {
  /** The message's position among the rendered user messages. Null if those cannot be counted. */
  index: number | null;
  isLast: boolean;
  messageId: string | null;
  answer: AnswerSnapshot | null;
  generating: boolean;
  hasActions: boolean;
  /** The action bar or the composer is disabled, as on some sites while an answer is being written. */
  isLocked: boolean;
  notice: Notice | null;
}

export interface LatchState {
  id: string;
  status: 'armed' | 'fired' | 'revoked';
  /** Why the latch blocked a click, if it did. */
  mismatch: string | null;
}

export interface PageSnapshot extends ModeSnapshot {
  url: string;
  /** The status with which the document was served. */
  httpStatus: number;
  layout: string | null;
  /** The selectors that missed an element that the fallback found. */
  fallback: SelectorName[];
  hasComposer: boolean;
  /** The composer holds this round's prompt. */
  hasOurDraft: boolean;
  hasMessages: boolean;
  hasStop: boolean;
  isHidden: boolean;
  /** The page's `lang` attribute. */
  language: string;
  pickerLabel: string | null;
  notice: Notice | null;
  turn: TurnSnapshot | null;
  latch: LatchState | null;
  /** How long this document has been hidden and untouched since we loaded it. Zero if a person may be using it. */
  abandonedMs: number;
}

export interface MenuRow {
  label: string;
  isChecked: boolean;
  isLocked: boolean;
  /** False for a row in an inactive view of the menu, which can be read but not pressed. */
  isUsable: boolean;
}

export interface MenuSnapshot {
  /** The label of the picker's button. Null if there is no button. */
  label: string | null;
  isOpen: boolean;
  rows: MenuRow[];
  /** The labels of the items that open another part of the menu. */
  submenus: string[];
  slider: { label: string; stop: number; lastStop: number; isLocked: boolean } | null;
  note: string | null;
}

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
  /** Texts from attributes such as `title`. */
  labels: string[];
}

export interface FilesSnapshot {
  chips: FileCard[];
  isBusy: boolean;
  refusal: string | null;
}

/** What must hold at the click, besides the text: the picker's label (unless null) and these files (if any). */
export interface SendConditions {
  pickerLabel: string | null;
  files: NamedFile[];
}

export type ArmResult = 'armed' | 'model_differs' | 'files_differ' | 'text_differs' | 'no_send_button' | 'covered';

/** What has become of a page that waits for a round: nothing, a freeze or the like, or a person's use of it. */
export type RestState = 'unused' | 'stale' | 'taken';
