import type { Handler } from '../../engine/services.ts';
import { allProviders, siteFiles } from '../../providers/index.ts';

const providers: Handler<'providers'> = async () => ({
  providers: allProviders().map(({ name, title, newChatUrl: url, abilities: own }) => ({
    name,
    title,
    url,
    abilities: [...own],
  })),
  files: siteFiles().map(({ name, file, flaw }) => ({ name, file, flaw: flaw ?? null })),
});

export const providerHandlers = { providers };
