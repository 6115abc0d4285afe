import type { Ability } from '../contract/sites/abilities.ts';
import type { FilesMap, Layout, ModeMap, PickerMap, NoticeRule } from '../browser/injected/chat/types.ts';
import type { Products } from './products.ts';
import type { Models, Provider } from './provider.ts';

/** Regular expressions, as text. A path is matched with its query. */
interface Addresses {
  /** Where else the same app is served. */
  origins?: string[];
  /** The paths of other pages on which a chat may be started. */
  starts?: string[];
  /**
   * A conversation's lasting paths, each with a group named `id`. `url` is the address that opens it again, in which
   * `{origin}` and each `{group}` are filled in; by default, the address up to the end of the match.
   */
  conversations?: { path: string; url?: string }[];
  /** The whole addresses of login pages, on any host. */
  login?: string[];
}

export type KnownLayout = Partial<Layout> & Pick<Layout, 'name'>;

/** What is known of a site: mostly data, and for whatever is left out a default that assumes nothing. */
export interface Site {
  name: string;
  title: string;
  newChatUrl: string;
  /** What the site supports. A request for anything else is refused before it is queued. */
  abilities?: readonly Ability[];
  addresses?: Addresses;
  page?: {
    /** The site's front ends, the newest first. */
    layouts?: readonly KnownLayout[];
    signs?: readonly NoticeRule[];
    private?: string;
    recentLinks?: string;
    picker?: Partial<PickerMap>;
    files?: Partial<FilesMap>;
    modes?: Partial<ModeMap>;
  };
  tools?: Provider['tools'];
  /** `aliases` gives, for other names of a model, words of its row in the picker. */
  models?: Partial<Models> & { aliases?: Record<string, string> };
  /** Endings of the names of files that it does not take, such as `.zip`. */
  refusedFiles?: string[];
  wire?: Partial<Provider['wire']>;
  inPage?: Partial<Provider['inPage']>;
  products?: Partial<Products>;
  linksCitationsOnRequest?: boolean;
  citesLate?: boolean;
  cleanAnswer?: Provider['cleanAnswer'];
}
