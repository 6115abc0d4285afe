import type { Tool } from '../../machines/round/modes.ts';
import type { Choice, Conversation } from '../../machines/round/record.ts';
import type { PageMap } from '../browser/injected/chat/types.ts';
import type { Ability } from '../contract/sites/abilities.ts';
import type { Products } from './products.ts';
import type { Served, Wire } from './wire/types.ts';

/** What a site, and the people who use it, call its models and efforts. */
export interface Models {
  /** The effort with a small allowance, which is used only if it is asked for. */
  scarceEffort: string | null;
  /** Resolves aliases, and refuses what no account could offer. */
  choiceOf: (asked: Choice) => Choice;
  effortIn: (label: string) => string | null;
  versionIn: (name: string | null) => string | undefined;
  /** The picker's entries that a name may mean. With `version`, only if the picker's button then shows that. */
  match(name: string, labels: string[]): { labels: string[]; version?: string };
  contradicts: (choice: Choice, served: Served) => boolean;
}

/** A site: selectors and texts as data, and functions that locate and parse. It never types, clicks or retries. */
export interface Provider {
  name: string;
  title: string;
  newChatUrl: string;
  origins: string[];
  abilities: readonly Ability[];
  /** Whether a conversation can be opened again. If not, its tab is the only place that has its answer. */
  hasAddresses: boolean;
  /**
   * `row` finds a tool in the menu that `opener` or the plus button opens, and `chip` shows that it is chosen.
   * `off` finds the row that gives it up, if it would otherwise stay on.
   */
  tools: Partial<Record<Tool, { title: string; row: string; chip: string; opener?: string; off?: string }>>;
  refusedFiles: string[];
  page: PageMap;
  products: Products;
  models: Models;
  /** Whether a round may start from this address. */
  owns(url: URL): boolean;
  isLoginPage(url: URL): boolean;
  /** The conversation at an address. Null for any other address, and for a provisional one. */
  conversationAt(url: URL): Conversation | null;
  /** The conversation with an id from the site's traffic. It has the origin and account of `pageUrl`, if that is the site's. */
  conversationWithId(id: string, pageUrl?: string | null): Conversation | null;
  /** Takes the site's own marks out of an answer's source. */
  cleanAnswer: (text: string) => string;
  /** Citations become links in the text only with `--web-search` or a source audit. Otherwise they always do. */
  linksCitationsOnRequest: boolean;
  /** Its citations are placed or renumbered after their text, so a draft with links is not a start of the answer. */
  citesLate: boolean;
  wire: Wire;

  /** These run in the page as source text, so they may use nothing from outside themselves. No token leaves them. */
  inPage: {
    /** The site's id for the user, which may be empty; false if there is no user; null if the site does not say. */
    signedInAs?: (arg: null) => Promise<string | false | null>;
    /** The id of the recent conversation in which the user said `nonce`; false if none; null if the site does not say. */
    findConversation: (arg: { nonce: string; limit: number }) => Promise<string | false | null>;
  };
}
