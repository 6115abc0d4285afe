import type { RecordInfo } from '../../contract/workflows/recording-views.ts';
import { Recording, type Recorded } from '../../playbooks/recording.ts';
import type { LocalCall } from '../handler.ts';

/* Recordings are in the engine's home. A local command reads them there, and a remote client asks its host. */

export type Reader = Pick<LocalCall<unknown>, 'client' | 'signal'>;

export async function readRecording(id: string, { client, signal }: Reader): Promise<Recorded> {
  if (!client.isRemote) return Recording.named(client.paths, id);
  return (await client.call('playbook.recording', { id }, { signal })) as Recorded;
}

/** Every recording, oldest first. */
export async function listRecordings({ client, signal }: Reader): Promise<Omit<RecordInfo, 'target_id' | 'choices'>[]> {
  if (!client.isRemote) return Recording.all(client.paths).map(({ info }) => info);
  return (await client.call('playbook.record', { action: 'list' }, { signal })).records ?? [];
}
