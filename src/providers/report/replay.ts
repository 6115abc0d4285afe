import { nonceOf } from '../../../machines/round/sentinel.ts';
import type { TrafficEvent } from '../../browser/traffic.ts';
import { GeneralWitness } from '../general/witness.ts';
import type { Provider } from '../provider.ts';
import { emptyReading } from '../wire/reader.ts';
import { Sends } from '../wire/sends.ts';
import { StreamFollower } from '../wire/stream-follower.ts';
import type { Reading } from '../wire/types.ts';

export interface Replay {
  sends: Sends;
  /** What the site's own parser makes of the reply. */
  reading: Reading;
  general: GeneralWitness;
}

/** Gives one round's recorded traffic to the readers that a round uses. */
export function replayTraffic({ wire }: Provider, sentinel: string, events: readonly TrafficEvent[]): Replay {
  const [sends, general] = [new Sends(wire, nonceOf(sentinel)), new GeneralWitness(sentinel)];
  for (const event of events) for (const reader of [sends, general]) reader.take(event);
  const { known } = sends;
  if (!known) return { sends, general, reading: emptyReading };
  const { id, message, outgoing } = known;
  const follower = new StreamFollower(() => wire.parseReply(message, outgoing), { id, via: outgoing.via });
  for (const event of events) follower.take(event);
  return { sends, general, reading: follower.reading };
}
