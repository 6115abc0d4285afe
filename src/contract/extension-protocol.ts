/** The extension's id, which Chrome derives from the `key` in the extension's manifest. */
export const EXTENSION_ID = 'cagdamdkhcdbajlggogpefnofpdjfplb';
export const HOST_NAME = 'surf_engine.host';

/** A target as CDP describes it, with what only an extension knows. */
export interface TargetInfo {
  targetId: string;
  type: 'page' | 'tab';
  url: string;
  title: string;
  attached: boolean;
  browserContextId: string;
  /** Chrome's own id of the tab. */
  tabId: number;
  /** `windowFocused` stays with the last window while another program is in front. */
  embedderData?: { tabActive: boolean; tabPinned: boolean; tabStripIndex: number; windowFocused: boolean };
}

export interface RunningRound {
  id: string;
  title: string;
  state: string;
  targetId: string | null;
}

export interface TabGroup {
  id: number;
  title: string;
  color: string;
  window_id: number;
  tab_ids: number[];
}

export interface LogLine {
  time: number;
  level: 'info' | 'error';
  text: string;
}

/** A page in the browser's history or bookmarks. */
export interface VisitedPage {
  id: string;
  url: string;
  title: string;
  time: number;
}

/** `Browser.downloadWillBegin`. The extension knows no frame or name, and gives the last three fields instead. */
export interface DownloadBegun {
  guid: string;
  url: string;
  frameId: string;
  suggestedFilename: string;
  /** The address before any redirect. */
  firstUrl?: string;
  referrer?: string;
  /** The tabs that show its site and that surf does not drive, with when and at what address each was opened. */
  siteTabs?: { ageMs: number; firstUrl: string }[];
}

/** `Browser.downloadProgress`. Only the extension gives `error`. */
export interface DownloadProgress {
  guid: string;
  state: 'inProgress' | 'completed' | 'canceled';
  filePath?: string;
  error?: string;
}

/** The extension speaks CDP, with one session a tab. These calls are its own. */
export interface ExtensionCalls {
  /**
   * The engine speaks first. `id` is the browser profile's lasting name; `renew` is for a copy of another profile.
   * Where the host cannot name the browser's run, it is empty, and the extension names it.
   */
  'Surf.identify': (params: { run: string; renew: boolean }) => {
    id: string;
    browser: string;
    build: string;
    run: string;
  };
  /** What the popup shows. */
  'Surf.show': (params: { profile: string; rounds: RunningRound[] }) => object;
  /** The tabs in our group that nothing is attached to. */
  'Surf.idleTabs': (params: object) => { targetInfos: TargetInfo[] };
  /** Gives back the tabs in which Chrome's debugging bar stopped us. */
  'Surf.resume': (params: object) => { tabs: number };
  'Surf.ungroup': (params: { targetId: string }) => object;
  /** Puts a tab in the person's group of this title, which is made if its window has none. No title takes it out. */
  'Surf.setGroup': (params: { targetId: string; title?: string; color?: string }) => object;
  'Surf.groups': (params: object) => { groups: TabGroup[] };
  'Surf.moveTab': (params: { targetId: string; windowId: number }) => object;
  'Surf.history': (params: { query: string; max: number }) => { places: VisitedPage[] };
  'Surf.bookmarks': (params: { query: string; max: number }) => { places: VisitedPage[] };
  'Surf.addBookmark': (params: { url: string; title: string }) => { places: VisitedPage[] };
  'Surf.removeBookmarks': (params: { url: string }) => { places: VisitedPage[] };
  'Surf.logs': (params: object) => { lines: LogLine[] };
  'Surf.reload': (params: object) => object;
}

export type ParamsOf<Name extends keyof ExtensionCalls> = Parameters<ExtensionCalls[Name]>[0];

/** The event that the extension sends while its popup is open. The engine answers with `Surf.show`. */
export const POPUP_OPEN = 'Surf.popupOpen';
/** The CDP error code for a tab that the person has taken back. */
export const TAKEN_BACK = -32_900;
/** The same, for a tab that was attached when the person cancelled Chrome's debugging bar. */
export const BAR_CANCELLED = -32_901;
/** The same, for a tab in which another extension has a frame. */
export const FOREIGN_FRAME = -32_902;

/** One message on the native messaging port: a part of a line of JSON. */
export interface Piece {
  text: string;
}

/** The size of a piece. Chrome closes the port on a message over 1 MB, and a character takes up to six bytes of it. */
const PIECE_CHARS = 160_000;

export function* piecesOf(message: object, chars = PIECE_CHARS): Generator<Piece> {
  const line = `${JSON.stringify(message)}\n`;
  for (let start = 0, end = 0; start < line.length; start = end) {
    // Half of a surrogate pair would not survive UTF-8.
    end = start + chars + (line.codePointAt(start + chars - 1)! > 0xffff ? 1 : 0);
    yield { text: line.slice(start, end) };
  }
}

export function joinPieces(receive: (message: never) => void): (piece: Piece) => void {
  let line = '';
  return ({ text }) => {
    line += text;
    if (!text.endsWith('\n')) return;
    const whole = line;
    line = '';
    receive(JSON.parse(whole) as never);
  };
}
