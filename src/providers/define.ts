import type { Problem } from '../../machines/round/problems.ts';
import { NO_TEXT, NOTHING, type Layout, type PageMap, type NoticeRule } from '../browser/injected/chat/types.ts';
import { locatorFor } from './addresses.ts';
import { modelsFor } from './models.ts';
import type { Products } from './products.ts';
import type { Provider } from './provider.ts';
import type { KnownLayout, Site } from './site.ts';
import { noParser } from './wire/reader.ts';

const nothingFor = <Name extends string>(...names: Name[]): Record<Name, string> =>
  Object.fromEntries(names.map((name) => [name, NOTHING])) as Record<Name, string>;

/** Cloudflare's human check, on any site. Healthy pages load its script too, so only a page without the app counts. */
const humanChecks: NoticeRule[] = [
  {
    code: 'human_check',
    scope: 'bare',
    selector:
      '#challenge-form, #challenge-running, #challenge-stage, .cf-turnstile, iframe[src*="challenges.cloudflare.com"]',
  },
  {
    code: 'human_check',
    scope: 'bare',
    selector: 'body',
    text: '^(?=.{0,600}$).*(Verify you are human|Checking your browser)',
  },
];

function layoutFrom(given: KnownLayout): Layout {
  return {
    ...nothingFor('composer', 'send', 'stop', 'userText', 'answer', 'copy', 'activity', 'citation', 'codeHeader'),
    card: NOTHING,
    marker: [given.composer, given.userText].filter(Boolean).join() || NOTHING,
    paste: 'html',
    pasteChars: 4000,
    userId: null,
    joinsAnswer: false,
    answerId: null,
    answerModel: null,
    finished: given.copy ?? NOTHING,
    copyItem: null,
    holdingText: NO_TEXT,
    furniture: 'button, svg, .sr-only',
    inlineCode: 'code:not(pre *)',
    codeBlock: 'pre',
    codeText: 'code',
    ...given,
  };
}

function pageFrom({ layouts = [], signs = [], picker, files, modes, ...rest }: Site['page'] = {}): PageMap {
  return {
    private: 'nav',
    // Links that do not lead to a conversation are skipped later.
    recentLinks: 'a[href]',
    ...rest,
    layouts: (layouts.length > 0 ? layouts : [{ name: 'unknown' }]).map(layoutFrom),
    signs: [...signs, ...humanChecks],
    picker: {
      ...nothingFor('trigger', 'toggle'),
      menu: '[role="menu"]',
      row: '[role="menuitemradio"]',
      checked: '[aria-checked="true"]',
      locked: '[aria-disabled="true"], [data-disabled]',
      toggleText: NO_TEXT,
      moreModels: NO_TEXT,
      efforts: {},
      plainEffort: null,
      effortMenu: null,
      isVirtual: false,
      closesBy: 'escape',
      limits: [],
      ...picker,
    },
    files: {
      ...nothingFor('input', 'opener', 'chip', 'remove', 'notice', 'message', 'card'),
      form: 'form',
      busy: '[aria-busy="true"], [role="progressbar"]',
      noticeText: NO_TEXT,
      ...files,
    },
    modes: {
      ...nothingFor('plus', 'chip', 'surfaceButton', 'image', 'widget', 'fileButton'),
      menuRow: '[role="menuitem"], [role="menuitemradio"], [role="menuitemcheckbox"]',
      workLabel: NO_TEXT,
      ...modes,
    },
  };
}

const unanswered = async (): Promise<undefined> => undefined;

const noProducts: Products = {
  imageCaveat: null,
  temporaryUrl: null,
  isTemporary: () => false,
  unconnected: new RegExp(NO_TEXT),
  research: null,
  exportSteps: null,
  project: { idAt: () => null, tab: [NOTHING, NO_TEXT], add: [NOTHING, NO_TEXT], input: NOTHING, sources: unanswered },
  callApi: unanswered,
  filesIn: () => [],
  storedTurn: unanswered,
  isLastTurn: null,
  downloadUrl: unanswered,
  archive: async () => false,
};

/** The problem that a send's HTTP status alone implies. */
export function rejectionByStatus(title: string, status: number): Problem | null {
  if (status === 413) return { code: 'prompt_rejected', message: `${title} refused the prompt as too long.` };
  if (status === 429) return { code: 'rate_limited', message: `${title} refused the prompt: too many requests.` };
  if (status === 401) return { code: 'signed_out', message: `${title} refused the prompt: the session has ended.` };
  if (status === 403)
    return { code: 'human_check', message: `${title} refused the prompt and wants to check the account.` };
  return null;
}

/** Completes a site, built in or from a user's file, with defaults. The engine works only with the result. */
export function defineProvider(site: Site): Provider {
  const { name, title, newChatUrl, abilities = [], tools = {}, refusedFiles = [] } = site;
  return {
    name,
    title,
    newChatUrl,
    abilities,
    tools,
    refusedFiles,
    ...locatorFor(site),
    page: pageFrom(site.page),
    models: modelsFor(site),
    products: { ...noProducts, ...site.products },
    cleanAnswer: site.cleanAnswer ?? ((text) => text),
    citesLate: site.citesLate ?? false,
    linksCitationsOnRequest: site.linksCitationsOnRequest ?? false,
    wire: {
      sendPath: null,
      ignoredPaths: [],
      readSend: () => null,
      explainRejection: (status) => rejectionByStatus(title, status),
      parseReply: noParser,
      parseStored: noParser,
      isUpload: () => false,
      saysFileIsReady: () => false,
      ...site.wire,
    },
    inPage: { findConversation: async () => null, ...site.inPage },
  };
}
