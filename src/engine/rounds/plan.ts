import { randomBytes } from 'node:crypto';
import type { Choice, Conversation, RoundRequest } from '../../../machines/round/record.ts';
import { mintSentinel } from '../../../machines/round/sentinel.ts';
import type { StoredFile } from '../../../machines/round/stored-files.ts';
import { assertAttachable, assertFewEnough } from '../../contract/rounds/attachments.ts';
import { tabChoice } from '../../contract/tabs/fields.ts';
import { contextOpenings } from '../../contract/rounds/context.ts';
import { parseDuration } from '../../contract/duration.ts';
import { messageOf, misuse, SurfError } from '../../base/errors.ts';
import type { ParsedInputOf } from '../../contract/index.ts';
import { normalizePrompt } from '../../contract/rounds/prompt.ts';
import { sha256 } from '../../base/files.ts';
import { valuesBySite } from '../../home/ask-defaults.ts';
import type { Settings } from '../../home/settings.ts';
import { providerAt, providerNamed } from '../../providers/index.ts';
import { profileNamesIn } from '../../home/profiles.ts';
import { assertAble, assertSupported } from '../sites/abilities.ts';
import { modesOf, withInstructions } from './modes.ts';
import type { Provider } from '../../providers/provider.ts';

const TITLE_CHARS = 120;

export type AskInput = Omit<ParsedInputOf<'ask'>, 'create_tab'> & {
  id?: string;
  named_as?: string;
  create_tab?: boolean;
};

export interface RoundPlan {
  prompt: string;
  conversation: Conversation | null;
  /** The request so far. Its `profiles` are those that the caller named, which may be none. */
  request: Omit<RoundRequest, 'profile' | 'machine'>;
  /** The profiles that may run the round, in place of those that the request names. */
  profiles?: string[];
}

function startingPoint(provider: Provider, address: string | undefined) {
  if (address === undefined) return { url: null, conversation: null };
  const url = URL.parse(address);
  if (!url || !provider.owns(url)) {
    throw new SurfError(
      'bad_usage',
      `--url: ${address} is not a conversation, a project or the new-chat page of ${provider.title}.`,
      {
        hint: "Copy the conversation's address from the browser, or leave --url out.",
      },
    );
  }
  const conversation = provider.conversationAt(url);
  return { url: conversation?.url ?? url.href, conversation };
}

function deadlineOf(deadline: string | number): number {
  const ms = parseDuration(deadline);
  if (ms === 0) throw misuse('ask', '--deadline must be more than zero.');
  return ms;
}

export function choiceOf(provider: string, { model, effort, reasoning }: Partial<AskInput>): Choice {
  if (effort !== undefined && reasoning !== undefined) throw misuse('ask', 'Give --effort or --reasoning, not both.');
  assertSupported(providerNamed(provider), { model, effort, reasoning });
  return providerNamed(provider).models.choiceOf({ model: model ?? null, effort: effort ?? reasoning ?? null });
}

/** A new chat's model and effort: those that the flags name, and else the defaults for this site. */
export function choiceForNewChat(provider: string, asked: Partial<AskInput>, { models, efforts }: Settings): Choice {
  const own = choiceOf(provider, asked);
  const model = own.model === null ? valuesBySite(models).get(provider) : undefined;
  const effort = own.effort === null ? valuesBySite(efforts).get(provider) : undefined;
  try {
    const usual = choiceOf(provider, { model, effort });
    return { model: own.model ?? usual.model, effort: own.effort ?? usual.effort };
  } catch (error) {
    throw new SurfError('bad_setting', `The default model or effort for ${provider} is wrong. ${messageOf(error)}`);
  }
}

/** The flags with which a round goes on in a conversation or a tab, or uses a mode that has its own model. */
const keepsOwnModel = ['id', 'tab_id', 'tab_url', 'project', 'project_from', 'work', 'research'] as const;

function attachmentsOf({ attachments = [] }: AskInput): StoredFile[] {
  assertFewEnough(attachments.length);
  return attachments.map((given) => {
    const file =
      'text' in given ? { name: given.name, hash: sha256(given.text), bytes: Buffer.byteLength(given.text) } : given;
    assertAttachable(file.name, file.bytes);
    return file;
  });
}

export const viewFile = ({ name, bytes, hash }: StoredFile) => ({ name, bytes, sha256: hash });

/**
 * A message's model, attachments and modes. Empty for a plain one, so that stored fingerprints and keys still match.
 */
export function messageOptions({
  choice,
  attachments,
  modes,
}: Pick<RoundRequest, 'choice' | 'attachments' | 'modes'>): unknown[] {
  const message = choice.model || choice.effort || attachments.length > 0 ? [choice, attachments.map(viewFile)] : [];
  return modes ? [...message, modes] : message;
}

/** The other flags that tell requests apart. A tab counts as it was named, since its address changes with the send. */
export function extraIdentityOf(asked: AskInput): Record<string, unknown> {
  const fields = [...tabChoice.keyof().options, 'sentinel', 'file_set', 'series'] as const;
  return Object.fromEntries(fields.flatMap((field) => (asked[field] ? [[field, asked[field]]] : [])));
}

/** What tells a request from another. A fetched page may differ at each fetch, so its text does not count. */
function fingerprintOf(asked: AskInput, identity: object, options: Parameters<typeof messageOptions>[0]): string {
  const { stable_hash, context } = asked;
  const stable = stable_hash && { promptHash: sha256(withInstructions(stable_hash, asked)) };
  const attachments = options.attachments.filter(({ name }) => !stable || name !== context?.attachment);
  const parts = messageOptions({ ...options, attachments }).map((part) => JSON.stringify(part));
  return sha256(JSON.stringify({ ...identity, ...stable, ...extraIdentityOf(asked) }) + parts.join());
}

/** The provider that the flags name, or else the one that their address is on, or else the default one. */
export function providerNameOf({ provider, url, tab_url, expect_url }: Partial<AskInput>, settings: Settings): string {
  return provider ?? providerAt(url ?? tab_url ?? expect_url, settings.provider).name;
}

/** A round's title: the start of the caller's own words, without the context that was packed after them. */
function titleOf(prompt: string, { context }: AskInput): string {
  const opening = context && contextOpenings[context.attachment === null ? 'inline' : 'attached'];
  const [own = ''] = opening ? prompt.split(`\n\n${opening}`, 1) : [prompt];
  return own
    .slice(0, 4 * TITLE_CHARS)
    .replaceAll(/\s+/g, ' ')
    .trim()
    .slice(0, TITLE_CHARS)
    .toWellFormed();
}

export const newSentinel = (at: number): string => mintSentinel(at, randomBytes(4).toString('hex'));

/** A request like another, for a prompt that we wrote: a judge's, or one that asks for the rest of an answer. */
export function derivedFrom(request: RoundRequest, purpose: string, prompt: string, now: number): RoundRequest {
  return {
    ...request,
    sentinel: newSentinel(now),
    sentinelFrom: 'us',
    title: `${purpose}: ${request.title}`,
    promptHash: sha256(prompt),
    promptChars: prompt.length,
    key: null,
    transcript: undefined,
    attachments: [],
  };
}

/** Checks what was asked and turns it into a request. It touches nothing, so a dry run needs no engine. */
export function planRound(asked: AskInput, settings: Settings): RoundPlan {
  const written = normalizePrompt(asked.prompt);
  const prompt = withInstructions(written, asked);
  const name = providerNameOf(asked, settings);
  const provider = providerNamed(name);
  assertSupported(provider, asked);
  const modes = modesOf(asked, provider);
  const { url, conversation } = startingPoint(provider, asked.url);
  if (asked.work && conversation) throw misuse('ask', '--work starts a new chat: a conversation stays where it began.');
  const profiles = profileNamesIn(asked.profile ?? settings.profile);
  if (profiles.length > 1 && conversation)
    throw new SurfError('bad_usage', 'A conversation belongs to one profile: with --url, name only that one.', {
      hint: 'See: surf profiles',
    });
  const identity = {
    provider: name,
    profiles,
    promptHash: sha256(prompt),
    url: asked.temporary ? provider.products.temporaryUrl : url,
    parentId: asked.id ?? null,
    label: asked.label ?? null,
    output: asked.output ?? null,
    mayRollOver: asked.rollover,
    deadlineMs: deadlineOf(asked.deadline),
  };
  const isNewChat = !conversation && !keepsOwnModel.some((field) => asked[field]);
  const choice = isNewChat ? choiceForNewChat(name, asked, settings) : choiceOf(name, asked);
  const options = { choice, attachments: attachmentsOf(asked), ...(modes && { modes }) };
  const request: RoundPlan['request'] = {
    ...identity,
    ...options,
    uploadMs: settings.uploadSeconds * 1000,
    graceMs: settings.graceSeconds * 1000,
    cooldownMs: settings.cooldownSeconds * 1000,
    rateLimitRetries: settings.rateLimitRetries,
    spacingMs: settings.spacingSeconds * 1000,
    fingerprint: fingerprintOf(asked, identity, options),
    key: asked.key ?? null,
    sentinel: asked.sentinel ?? newSentinel(Date.now()),
    sentinelFrom: asked.sentinel ? 'caller' : 'us',
    tab: null,
    files: asked.file_set ?? null,
    title: titleOf(written, asked),
    promptChars: prompt.length,
  };
  return { prompt, conversation, request };
}

/** Plans a round that sends no prompt. */
export function planPromptless(title: string, asked: Partial<AskInput>, settings: Settings): RoundPlan {
  const { conversation, request } = planRound(
    { deadline: '90m', ...asked, prompt: title, rollover: false } as AskInput,
    { ...settings, models: null, efforts: null },
  );
  return {
    prompt: '',
    conversation,
    request: { ...request, sentinelFrom: 'page', promptHash: sha256(''), promptChars: 0 },
  };
}

/** Plans a round that lists a project's sources and adds its attachments to them. */
export function planSources({ url = '', profile, attachments }: Partial<AskInput>, settings: Settings): RoundPlan {
  const address = URL.parse(url);
  assertAble(providerAt(url), 'projects');
  if (!address || !providerAt(url).products.project.idAt(address))
    throw misuse('sources', `${url} is not the address of a project.`);
  const home = address.origin + address.pathname;
  return planPromptless(`The sources of ${home}`, { url: home, profile, attachments }, settings);
}
