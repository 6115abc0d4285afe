import type { Handler } from '../../engine/services.ts';

/** Few engines are asked for this, so it is loaded with the first request. */
const loadPage: Handler<'page.load'> = async (input, call) =>
  (await import('../../engine/tabs/load-page.ts')).loadInUserBrowser(input, call);

export const loadHandlers = { 'page.load': loadPage };
