import type { Client } from '../../../client/index.ts';
import type { OutputOf } from '../../../contract/index.ts';
import { supervisorFile } from '../../../home/supervisor-lock.ts';

/** Makes a running engine reread its profiles, and lists its connected extensions. It does not start the engine. */
export async function reviewLinks(client: Client): Promise<OutputOf<'review-links'>['loaded']> {
  return supervisorFile(client.paths).living() ? (await client.call('review-links', {})).loaded : [];
}
