import type { Presses } from '../browser/injected/chat/download.ts';

/** A file that an answer links to. */
export interface FileLink {
  name: string;
  label: string;
  /** Where the site keeps it. */
  path: string;
  messageId: string;
}

/** A turn as the site has stored it. */
export interface StoredTurn {
  /** Newest first. */
  files: FileLink[];
  /** `report` is null until the research is complete. */
  research: { report: string | null } | null;
}

export interface ApiRequest {
  path: string;
  method?: string;
  body?: object;
}

/** Calls the site's API from inside the tab. Undefined if it does not answer with success. */
export type Api = (request: ApiRequest) => Promise<unknown>;

/** A site's modes, and how to get at what it makes besides text. Texts are case-blind regular expressions. */
export interface Products {
  /** A warning for every round that keeps an image. */
  imageCaveat: string | null;
  temporaryUrl: string | null;
  isTemporary(url: URL): boolean;
  /** Matches the menu row of a tool that the user has yet to connect. */
  unconnected: RegExp;
  /** How to recognise the research widget. Null where a report is an answer like any other. */
  research: { isWidget: (url: string) => boolean; start: string; completed: string } | null;
  /** The presses that make an app builder hand over its zip. Null on a chat site. */
  exportSteps: Presses | null;
  project: {
    idAt(url: URL): string | null;
    tab: [selector: string, text: string];
    add: [selector: string, text: string];
    input: string;
    sources(api: Api, id: string): Promise<string[] | undefined>;
  };
  /** Calls the site's API. It runs in the page as source text, so no token leaves the page. */
  callApi: (request: ApiRequest) => Promise<unknown>;
  filesIn(answer: string, messageId: string): FileLink[];
  /** The turn whose prompt has `nonce` or, with null, the whole conversation as one. */
  storedTurn(api: Api, conversationId: string, nonce: string | null): Promise<StoredTurn | undefined>;
  /**
   * Whether the turn whose prompt has `nonce` is the conversation's last, and has been neither edited nor answered
   * again. Null on a site that cannot be asked, where a follow-up always loads its conversation.
   */
  isLastTurn: ((api: Api, conversationId: string, nonce: string) => Promise<boolean>) | null;
  downloadUrl(api: Api, conversationId: string, link: FileLink): Promise<string | undefined>;
  archive(api: Api, conversationId: string): Promise<boolean>;
}
