import { randomBytes } from 'node:crypto';
import type { Conversation, RoundRequest } from '../../machines/round/record.ts';
import { mintSentinel } from '../../machines/round/sentinel.ts';
import { parseDuration } from '../contract/duration.ts';
import { SurfError } from '../contract/errors.ts';
import type { ParsedInputOf } from '../contract/index.ts';
import { providerNames } from '../contract/limits.ts';
import { normalizePrompt } from '../contract/prompt.ts';
import { sha256 } from '../home/files.ts';
import type { Settings } from '../home/settings.ts';
import { providerNamed } from '../providers/index.ts';

const TITLE_CHARS = 120;

export type Asked = ParsedInputOf<'ask'> & { id?: string };

export interface Plan {
  prompt: string;
  conversation: Conversation | null;
  /** Its `profiles` are those that were named, which may be none. */
  request: Omit<RoundRequest, 'profile' | 'machine'>;
}

export function profileNamesIn(list: string | null | undefined): string[] {
  return [...new Set(list?.split(',').map((name) => name.trim()))];
}

function startingPoint(
  providerName: string,
  address: string | undefined,
): { url: string | null; conversation: Conversation | null } {
  const provider = providerNamed(providerName);
  if (address === undefined) return { url: null, conversation: null };
  const url = URL.canParse(address) ? new URL(address) : undefined;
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

/** Checks what was asked and turns it into a request. It touches nothing, so a dry run needs no engine. */
export function planRound(asked: Asked, settings: Settings): Plan {
  const prompt = normalizePrompt(asked.prompt);
  const provider = asked.provider ?? providerNames[0];
  const { url, conversation } = startingPoint(provider, asked.url);
  const deadlineMs = parseDuration(asked.deadline);
  if (deadlineMs === 0)
    throw new SurfError('bad_usage', '--deadline must be more than zero.', { hint: 'See: surf ask --help' });
  const profiles = profileNamesIn(asked.profile ?? settings.profile);
  if (profiles.length > 1 && conversation)
    throw new SurfError('bad_usage', 'A conversation belongs to one profile: with --url, name only that one.', {
      hint: 'See: surf profiles',
    });
  const identity = {
    provider,
    profiles,
    promptHash: sha256(prompt),
    url,
    parentId: asked.id ?? null,
    label: asked.label ?? null,
    output: asked.output ?? null,
    mayRollOver: asked.rollover,
    deadlineMs,
  };
  const request = {
    ...identity,
    fingerprint: sha256(JSON.stringify(identity)),
    key: asked.key ?? null,
    sentinel: mintSentinel(Date.now(), randomBytes(4).toString('hex')),
    title: prompt
      .slice(0, 4 * TITLE_CHARS)
      .replaceAll(/\s+/g, ' ')
      .trim()
      .slice(0, TITLE_CHARS)
      .toWellFormed(),
    promptChars: prompt.length,
    graceMs: settings.graceSeconds * 1000,
    cooldownMs: settings.cooldownSeconds * 1000,
    rateLimitRetries: settings.rateLimitRetries,
    spacingMs: settings.spacingSeconds * 1000,
  };
  return { prompt, conversation, request };
}
