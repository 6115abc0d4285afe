import type { Card, Conditions, Conversation, Reply } from '../model.ts';
import type { Wire } from './wires/wire.ts';

/** What the account has chosen, by the labels of the site's own menus. */
export interface Chosen {
  model: string | null;
  effort: string | null;
  tool?: string | null;
}

export interface ControlsView extends Chosen {
  tool: string | null;
  /** The name of the menu that is open. */
  menu: string | null;
}

export interface TurnView {
  index: number;
  id: string;
  prompt: string;
  cards: Card[];
  reply: Reply;
  /** The turn is over, or poses as if it were. */
  isOver: boolean;
  isNewest: boolean;
}

type EditorKind = 'tiptap' | 'quill' | 'lexical' | 'textarea';

/**
 * One site, as addresses and markup; the behaviour is the same for all. `data-sim` is for the page's own script, and no
 * adapter may rely on it.
 * - Slots: `thread`, `editor`, `primary`, `controls`, `menu`, `chips`, `notice`, `recent`; a menu may have a
 *   `list`, and what is in `start` moves to `workspace` with the first message.
 * - Controls: `send`, `stop`, `copy`, `remove`, `open:MENU`, `model:LABEL`, `effort:LABEL`, `tool:NAME`, `download`.
 */
export interface SiteSkin {
  /** The provider's. */
  name: string;
  title: string;
  /** The first is the app's. */
  hosts: string[];
  /** The start of its paths, if another app has the rest of the host. */
  under?: string;
  /** Where a browser that is signed out is sent. */
  loginUrl: string;
  /** It sends nobody there: a browser that is signed out is a guest. */
  staysForGuests?: boolean;
  newChatPath: string;
  mintId(): string;
  /** With its query, if it has one. */
  pathOf(id: string): string;
  idAt(url: URL): string | undefined;
  /** When a new chat gets its address. */
  addressAt: 'click' | 'reply' | 'end' | 'never';
  /** The address that it has until then. */
  provisionalPath?(id: string): string;
  /** Its real transports, newest first. With none, it speaks only the made-up format. */
  wires: Wire[];
  /** Where and how a send goes in the made-up format. */
  sendPath: string;
  sendsAs: 'json' | 'form';
  editor: {
    kind: EditorKind;
    attributes: Record<string, string>;
    /** A longer paste becomes a chip. */
    longestPaste?: number;
    /** An unsent draft comes back after a load. */
    keepsDraft?: boolean;
  };
  /** Rows that are out of view are emptied. */
  isVirtual?: boolean;
  /** The whole app, with every slot. */
  main: string;
  /** Above the app for a visitor who is not signed in. */
  guest: string;
  /** In `notice`, while the account is limited. */
  limit: string;
  recentLink(href: string, title: string): string;
  primary(role: 'idle' | 'send' | 'stop', hasTurns: boolean): string;
  /** What Escape does beside closing a menu, or instead. */
  escape?: 'stops' | 'nothing';
  /** The rows of one exchange. */
  turn(view: TurnView): string[];
  /** What the copy button puts on the clipboard; by default the Markdown. */
  copied?(markdown: string): string;
  /** By `execCommand`, and not through the clipboard's own interface. */
  copiesByCommand?: boolean;
  usual: Chosen;
  /** A chosen tool is the account's, like its model. */
  keepsTool?: boolean;
  /** An effort that is pressed again is given up. */
  togglesEffort?: boolean;
  controls(view: ControlsView): string;
  menu(view: ControlsView): string;
  /** The rows of a menu's `list`, of which only those in view are drawn. */
  list?(view: ControlsView): string[];
  /** Any file input takes files, and so does a paste. */
  chip(name: string, isBusy: boolean): string;
}

/** What the server hands a page as it loads. */
export interface SiteBoot {
  site: string;
  conditions: Conditions;
  chosen: Chosen;
  conversationId: string | null;
  /** Only for the made-up format. In a real one the page fetches it. */
  conversation: Conversation | null;
  recent: { id: string; title: string }[];
}

/** What a page posts to send a message in the made-up format. */
export interface Said extends Chosen {
  id: string;
  text: string;
  conversationId: string;
  isNew: boolean;
  fileIds: string[];
}
