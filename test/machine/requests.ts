import type { Conversation, RoundRequest } from '../../machines/round/record.ts';

export const conversationNamed = (id: string): Conversation => ({ id, url: `https://chat.test/c/${id}` });

export function requestWith(changes: Partial<RoundRequest> = {}): RoundRequest {
  return {
    provider: 'chatgpt',
    profile: 'desk',
    profiles: [changes.profile ?? 'desk'],
    machine: 'desk',
    title: 'Name a prime.',
    sentinel: '<<<WEBGPT_DONE:20260101T000000Z:0123abcd>>>',
    sentinelFrom: 'us',
    promptHash: 'a'.repeat(64),
    promptChars: 13,
    fingerprint: 'f'.repeat(64),
    key: null,
    label: null,
    parentId: null,
    url: null,
    tab: null,
    output: null,
    files: null,
    choice: { model: null, effort: null },
    attachments: [],
    uploadMs: 300_000,
    mayRollOver: true,
    deadlineMs: 600_000,
    graceMs: 120_000,
    cooldownMs: 300_000,
    rateLimitRetries: 1,
    spacingMs: 0,
    ...changes,
  };
}
