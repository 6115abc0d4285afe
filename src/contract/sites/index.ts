import { withNames } from '../define.ts';
import { accountCommands } from './accounts.ts';
import { checkSiteCommands } from './check-site.ts';
import { modelCommands } from './models.ts';
import { providerCommands } from './providers.ts';

export const siteCommands = withNames({
  ...accountCommands,
  ...providerCommands,
  ...modelCommands,
  ...checkSiteCommands,
});
