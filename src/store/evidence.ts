import type { Store } from './connection.ts';
import { keys } from './keys.ts';

export const EVIDENCE_FILES = ['screenshot.png', 'page.txt', 'page.html'] as const;
/** Evidence goes through Redis only to reach another machine. A larger file is not kept. */
const MAX_SHARED_BYTES = 2 * 1024 * 1024;

export type EvidenceFile = (typeof EVIDENCE_FILES)[number];

export async function shareEvidence(store: Store, id: string, name: EvidenceFile, content: Buffer): Promise<void> {
  await (content.length <= MAX_SHARED_BYTES
    ? store.hset(keys.evidence(id), name, content)
    : store.hdel(keys.evidence(id), name));
}

export function readSharedEvidence(store: Store, id: string, name: EvidenceFile): Promise<Buffer | null> {
  return store.hgetBuffer(keys.evidence(id), name);
}
