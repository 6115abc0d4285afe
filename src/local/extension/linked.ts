import type { Client } from '../../client/index.ts';
import type { OutputOf } from '../../contract/index.ts';
import { supervisorFile } from '../../home/supervisor-lock.ts';

/** Has a running engine look at its profiles again, and lists its extensions. One that is stopped stays so. */
export async function reviewLinks(client: Client): Promise<OutputOf<'review-links'>['loaded']> {
  return supervisorFile(client.paths).living() ? (await client.call('review-links', {})).loaded : [];
}
