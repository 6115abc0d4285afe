import { z } from 'zod';
import { NOTHING, TEXT_FILTER } from '../browser/injected/chat/types.ts';
import { messageOf } from '../base/errors.ts';
import { readJsonc, type Path } from '../base/jsonc.ts';
import { selectorFlaw } from './selector-syntax.ts';
import type { Site } from './site.ts';

function patternFlaw(pattern: string): string | undefined {
  try {
    RegExp(pattern);
    return undefined;
  } catch (error) {
    return messageOf(error).split(': ').at(-1)!.toLowerCase();
  }
}

const words = z.string().trim().min(1, 'expected some text');
const checked = (kind: string, flawOf: (text: string) => string | undefined) =>
  words.superRefine((text, context) => {
    const flaw = text && flawOf(text);
    if (flaw) context.addIssue(`${JSON.stringify(text)} is not ${kind}: ${flaw}`);
  });

const css = checked('a CSS selector', selectorFlaw);
/** A selector, or null to remove the built-in one. */
const selector = css.nullable().transform((given) => given ?? NOTHING);
const pattern = checked('a regular expression', patternFlaw);
/** A selector for a control or a notice, which may end in a filter on its text. */
const saying = checked('a CSS selector', (given) => {
  const [start, text] = given.split(TEXT_FILTER) as [string, string?];
  if (text !== undefined && !text.endsWith(')')) return `${TEXT_FILTER}…) must come last`;
  return selectorFlaw(start) ?? (text && patternFlaw(text.slice(0, -1)));
})
  .nullable()
  .transform((given) => given ?? NOTHING);
const attribute = words.regex(/^[a-z][\w-]*$/i, 'expected the name of an attribute').nullable();
const address = z.url({ protocol: /^https?$/, error: 'expected an address that starts with https:// or http://' });
const each = <Name extends string, Kind>(kind: Kind, ...names: Name[]) =>
  Object.fromEntries(names.map((name) => [name, kind])) as Record<Name, Kind>;
const someOf = <Shape extends z.ZodRawShape>(shape: Shape) => z.strictObject(shape).partial();

const sign = z
  .strictObject({
    code: z.enum([
      'signed_out',
      'human_check',
      'account_blocked',
      'rate_limited',
      'conversation_full',
      'prompt_rejected',
      'provider_error',
      'answer_cut_off',
    ]),
    scope: z.enum(['page', 'turn', 'bare', 'answer']).default('page'),
    selector: css.optional(),
    text: pattern.optional(),
  })
  .refine((given) => (given.scope === 'answer' ? given.text : given.selector), {
    error: 'a sign needs a selector or, with the scope "answer", a text',
  })
  .transform((given) => ({ ...given, selector: given.selector ?? '*' }));

export const siteFile = someOf({
  title: words.regex(/^\P{Cc}*$/u, 'expected one line of plain text'),
  newChatUrl: address,
  abilities: z.array(z.enum(['follow', 'model', 'effort', 'files'])),
  addresses: someOf({
    origins: z.array(address.transform((given) => new URL(given).origin)),
    ...each(z.array(pattern), 'starts', 'login'),
    conversations: z.array(
      z.strictObject({
        path: pattern.refine((given) => given.includes('(?<id>'), 'expected a group named id: (?<id>…)'),
        url: words
          .regex(/^(\{origin\}|https?:\/\/[\w.:-]+)[/?{]/, 'expected an address that starts with {origin}/')
          .optional(),
      }),
    ),
  }),
  layout: someOf({
    ...each(selector, 'composer', 'userText', 'answer', 'copy'),
    ...each(saying, 'send', 'stop', 'finished', 'activity'),
    copyItem: pattern.nullable(),
    ...each(selector, 'furniture', 'card', 'citation', 'inlineCode', 'codeBlock', 'codeText', 'codeHeader'),
    ...each(attribute, 'userId', 'answerId', 'answerModel'),
    paste: z.enum(['html', 'text', 'none']),
    pasteChars: z.int().min(100).max(100_000),
    joinsAnswer: z.boolean(),
    holdingText: pattern,
  }),
  signs: z.array(sign),
  ...each(selector, 'private', 'recentLinks'),
  picker: someOf({
    ...each(selector, 'menu', 'row', 'checked', 'locked', 'toggle'),
    trigger: saying,
    closesBy: z.enum(['escape', 'trigger']),
    isVirtual: z.boolean(),
    limits: z.array(z.strictObject(each(pattern, 'text', 'of'))),
    effortMenu: z.strictObject(each(css, 'trigger', 'menu', 'row', 'checked')).nullable(),
    ...each(pattern, 'moreModels', 'toggleText'),
    efforts: z.record(words, z.array(words)),
    plainEffort: words.nullable(),
  }),
  files: someOf({
    ...each(selector, 'form', 'input', 'opener', 'chip', 'remove', 'busy', 'notice', 'message', 'card'),
    noticeText: pattern,
  }),
  modes: someOf({
    ...each(selector, 'plus', 'menuRow', 'chip', 'surfaceButton', 'image', 'widget', 'fileButton'),
    workLabel: pattern,
  }),
});

type SiteFile = z.output<typeof siteFile>;

/** What is wrong with a file, and where. */
export class SiteFileError extends Error {}

/** The file's selectors replace the site's, in each of its front ends. Its lists are added to the site's. */
function merged(site: Site, file: SiteFile): Site {
  const { abilities = [], addresses = {}, layout, signs = [], picker, files, modes, title, newChatUrl, ...rest } = file;
  const { page = {}, addresses: known = {} } = site;
  const layouts = page.layouts?.length ? page.layouts : [{ name: 'file' }];
  const both = <Item>(first: readonly Item[] = [], second: readonly Item[] = []): Item[] => [...first, ...second];
  return {
    ...site,
    title: title ?? site.title,
    newChatUrl: newChatUrl ?? site.newChatUrl,
    abilities: [...new Set(both(site.abilities, abilities))],
    addresses: {
      ...known,
      // Rounds that began before a site moved are still at its old address.
      origins: both(both(addresses.origins, known.origins), newChatUrl ? [new URL(site.newChatUrl).origin] : []),
      starts: both(addresses.starts, known.starts),
      login: both(addresses.login, known.login),
      conversations: both(addresses.conversations, known.conversations),
    },
    page: {
      ...page,
      ...rest,
      layouts: layouts.map((one) => ({ ...one, ...layout })),
      signs: both(signs, page.signs),
      picker: { ...page.picker, ...picker },
      files: { ...page.files, ...files },
      modes: { ...page.modes, ...modes },
    },
  };
}

function keysOf(schema: z.ZodType | undefined): string {
  return schema instanceof z.ZodObject ? Object.keys(schema.shape).join(', ') : '';
}

/** The site that `text` describes: `builtIn` with its changes, or a new one. JSON, with comments if the user likes. */
export function siteFrom(text: string, name: string, builtIn: Site | undefined): Site {
  const refuse = (offset: number, cause: string): SiteFileError =>
    new SiteFileError(`line ${text.slice(0, offset).split('\n').length}: ${cause}`);
  const { value, offsetOf } = readJsonc(text, (offset, what, hint) => refuse(offset, `${what} ${hint}`));
  const parsed = siteFile.safeParse(value, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `there is no such key; there are: ${keysOf(issue.inst as z.ZodType)}`
        : undefined,
  });
  const [issue] = parsed.error?.issues ?? [];
  if (issue) {
    const path = [...issue.path, ...(issue.code === 'unrecognized_keys' ? [issue.keys[0]] : [])] as Path;
    throw refuse(
      offsetOf(path),
      [path.join('.'), issue.message.replace('Invalid input: ', '')].filter(Boolean).join(': '),
    );
  }

  const file = parsed.data!;
  const newChatUrl = builtIn?.newChatUrl ?? file.newChatUrl;
  if (!newChatUrl) throw refuse(0, `no site is named "${name}", and a new one needs "newChatUrl"`);
  // Follow-ups are possible wherever a conversation has an address.
  const abilities = file.addresses?.conversations?.length ? (['follow'] as const) : [];
  return merged(builtIn ?? { name, title: name, newChatUrl, abilities }, file);
}
