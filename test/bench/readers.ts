import type { Round } from '../../machines/round/record.ts';
import { mintSentinel, withSentinel } from '../../machines/round/sentinel.ts';
import type { HubConnection } from '../../src/browser/hub/client.ts';
import type { TrafficEvent } from '../../src/browser/traffic.ts';
import { providerNamed } from '../../src/providers/index.ts';
import { NetworkWitness } from '../../workers/round/network-witness.ts';
import { eventsOf, type Turn } from '../providers/site-streams.ts';
import { median, ratio, type Figure } from './measure.ts';
import { turns } from './reader-turns.ts';

const RUNS = Number(process.env.BENCH_RUNS ?? 5);
const MB = 1_000_000;
/** A worker looks at the reading each time that this much more has come. */
const BYTES_PER_LOOK = 16_384;
const PIECE = 'The tide turns twice a day, by the `moon` é. ';
const sentinel = mintSentinel(0, '8f41c2ab');

const bytesIn = (event: TrafficEvent): number => ('bytes' in event ? Buffer.byteLength(event.bytes, 'base64') : 0);

/** A turn whose traffic has about this size. A snapshot format grows with the square of its pieces, so they are searched for. */
function recordingOf(turnOf: (prompt: string, pieces: string[]) => Turn, bytes: number) {
  for (let count = 100; ;) {
    const pieces = [...Array<string>(count).fill(PIECE), `\n\n${sentinel}`];
    const turn = turnOf(withSentinel('Go on.', sentinel), pieces);
    const events = eventsOf(turn, BYTES_PER_LOOK);
    const size = events.reduce((sum, event) => sum + bytesIn(event), 0);
    if (Math.abs(size / bytes - 1) < 0.02) return { site: turn.site, events, answer: pieces.join('') };
    const isSnapshots = size / count > 1000;
    count = Math.round(count * (bytes / size) ** (isSnapshots ? 0.5 : 1));
  }
}

/** The CPU time that a round's witness takes over a recording that arrives bit by bit. */
async function cpuMsToRead({ site, events, answer }: ReturnType<typeof recordingOf>): Promise<number> {
  let arrived = 0;
  const hub = {
    ask: async (_: string, { from }: { from: number }) => ({ events: events.slice(from, arrived), recording: true }),
  };
  const round = { latchId: null, request: { sentinel } } as Round;
  const start = process.cpuUsage();
  const witness = new NetworkWitness(hub as unknown as HubConnection, providerNamed(site), round);
  let { reading } = witness;
  while (arrived < events.length) {
    for (let bytes = 0; bytes < BYTES_PER_LOOK && arrived < events.length;) bytes += bytesIn(events[arrived++]!);
    ({ reading } = await witness.update());
  }
  // A worker also looks when the traffic has paused.
  ({ reading } = await witness.update());
  const { user, system } = process.cpuUsage(start);
  if (reading.status !== 'finished' || reading.text !== answer) throw new Error(`${site} gave ${reading.status}.`);
  return (user + system) / 1000;
}

/** Ten times the bytes may take ten times as long, and half as much again for garbage collection. */
export async function readers(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const [name, turnOf] of Object.entries(turns)) {
    const [small, large] = [recordingOf(turnOf, MB), recordingOf(turnOf, 10 * MB)];
    const times = { small: [] as number[], large: [] as number[] };
    await cpuMsToRead(small);
    for (let run = 0; run < RUNS; run++) {
      times.large.push(await cpuMsToRead(large));
      times.small.push(await cpuMsToRead(small));
    }
    figures.push(ratio(`${name}, 10 MB`, median(times.large), median(times.small), '1 MB', 15));
  }
  return figures;
}
