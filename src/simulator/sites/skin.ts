import type { Conditions } from '../conditions.ts';
import type { Chosen, FileCard, Conversation, Reply } from '../conversation.ts';
import type { Wire } from './wires/wire.ts';

export interface ControlsView extends Chosen {
  tool: string | null;
  /** The name of the menu that is open. */
  menu: string | null;
}

export interface TurnView {
  index: number;
  id: string;
  prompt: string;
  cards: FileCard[];
  reply: Reply;
  /** Whether the turn is over, or is drawn as if it were. */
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
  /** The name of the site's provider. */
  name: string;
  title: string;
  /** The site's hosts, with the app's first. */
  hosts: string[];
  /** The prefix of its paths, if another app has the rest of the host. */
  under?: string;
  /** Where a browser that is signed out is sent. */
  loginUrl: string;
  /** A browser that is signed out stays in the app as a guest, and is not sent to the login. */
  staysForGuests?: boolean;
  newChatPath: string;
  mintId(): string;
  /** A conversation's path, with its query if it has one. */
  pathOf(id: string): string;
  idAt(url: URL): string | undefined;
  /** When a new chat gets its address. */
  addressAt: 'click' | 'reply' | 'end' | 'never';
  /** The address that a new chat has until then. */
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
  /** The markup above the app for a visitor who is not signed in. */
  guest: string;
  /** The markup in the `notice` slot while the account is limited. */
  limit: string;
  recentLink(href: string, title: string): string;
  primary(role: 'idle' | 'send' | 'stop', hasTurns: boolean): string;
  /** What Escape does beside closing a menu, or instead. */
  escape?: 'stops' | 'nothing';
  /** The rows of one turn. */
  turn(view: TurnView): string[];
  /** What the copy button puts on the clipboard; by default the Markdown. */
  copied?(markdown: string): string;
  /** The copy button uses `execCommand`, and not the Clipboard API. */
  copiesByCommand?: boolean;
  usual: Chosen;
  /** A chosen tool is the account's, like its model. */
  keepsTool?: boolean;
  /** Pressing the chosen effort again turns it off. */
  togglesEffort?: boolean;
  controls(view: ControlsView): string;
  menu(view: ControlsView): string;
  /** The rows of a menu's `list`, of which only those in view are drawn. */
  list?(view: ControlsView): string[];
  /** The chip of a file in the composer. Any file input takes files, and so does a paste. */
  chip(name: string, isBusy: boolean): string;
}

/** What the server hands a page as it loads. */
export interface SitePageData {
  site: string;
  conditions: Conditions;
  chosen: Chosen;
  conversationId: string | null;
  /** The history, for the made-up format only. In a real one the page fetches it. */
  conversation: Conversation | null;
  recent: { id: string; title: string }[];
}

/** What a page posts to send a message in the made-up format. */
export interface NovelSend extends Chosen {
  id: string;
  text: string;
  conversationId: string;
  isNew: boolean;
  fileIds: string[];
}
