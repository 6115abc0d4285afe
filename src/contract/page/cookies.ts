import { z } from 'zod';
import { plainText, text, toggle, wholeNumber } from '../fields.ts';
import { definePageCommand, inspectTraits } from './define.ts';

const cookie = z.object({
  name: z.string(),
  value: z.string(),
  domain: z.string(),
  path: z.string(),
  expires: z.string().nullable(),
  http_only: z.boolean(),
  secure: z.boolean(),
  same_site: z.string().nullable(),
});

export type Cookie = z.output<typeof cookie>;

const domain = text('DOMAIN', "This domain's and its subdomains', rather than the page's")
  .meta({ reaches: 'otherSites' })
  .optional();
const cookieName = plainText('NAME', "The cookie's name");

export const cookieCommands = {
  'cookie.list': definePageCommand({
    summary: "List a page's cookies, with their values.",
    example: 'surf cookie.list --domain .example.com',
    ...inspectTraits.reads,
    despiteDialog: true,
    fields: { domain },
    output: z.object({ cookies: z.array(cookie) }),
    text: (output) =>
      output.cookies.map((one) => `${one.name}=${one.value}\t${one.domain}${one.path}`).join('\n') || 'No cookies.',
  }),
  'cookie.get': definePageCommand({
    summary: "Print one cookie's value.",
    example: 'surf cookie.get token',
    positionals: ['name'],
    ...inspectTraits.reads,
    despiteDialog: true,
    fields: { name: cookieName, domain },
    output: cookie,
    text: ({ value }) => value,
  }),
  'cookie.set': definePageCommand({
    summary: "Set a cookie for a page's site.",
    example: 'surf cookie.set --name token --value abc123',
    positionals: ['name'],
    ...inspectTraits.idempotent,
    despiteDialog: true,
    fields: {
      name: cookieName,
      value: z.string().meta({ value: 'VALUE', description: 'Its value', mayBeEmpty: true }),
      domain: text('DOMAIN', "For this domain, rather than the page's host").meta({ reaches: 'otherSites' }).optional(),
      path: text('PATH', 'The path that it is sent to').default('/'),
      expires: wholeNumber('SECONDS', 'When it ends, since 1970; else with the browser').optional(),
      http_only: toggle('Hide it from scripts'),
      secure: toggle('Send it over HTTPS alone'),
    },
    output: z.object({ name: z.string() }),
    text: ({ name }) => `Set ${name}.`,
  }),
  'cookie.clear': definePageCommand({
    aliases: ['cookie.delete'],
    summary: "Delete one of a page's cookies, or all of them.",
    example: 'surf cookie.clear token',
    positionals: ['name'],
    ...inspectTraits.once,
    despiteDialog: true,
    fields: { name: cookieName.optional(), all: toggle("All of the page's; other sites' stay"), domain },
    output: z.object({ deleted: z.array(z.string()) }),
    text: ({ deleted }) => `Deleted ${deleted.join(', ') || 'nothing: there were no cookies'}.`,
  }),
};
