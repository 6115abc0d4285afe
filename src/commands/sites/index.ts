import type { siteCommands } from '../../contract/sites/index.ts';
import type { HandlersOf } from '../../engine/services.ts';
import { accountHandlers } from './accounts.ts';
import { checkSignIn } from './check-sign-in.ts';
import { checkSiteHandlers } from './check-site.ts';
import { modelHandlers } from './models.ts';
import { providerHandlers } from './providers.ts';
import { recordSite } from './record-site.ts';

export const siteHandlers: HandlersOf<typeof siteCommands> = {
  ...accountHandlers,
  ...checkSiteHandlers,
  ...modelHandlers,
  ...providerHandlers,
  'check-sign-in': checkSignIn,
  'record-site': recordSite,
};
