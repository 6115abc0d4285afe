import { setImmediate as yieldToEvents } from 'node:timers/promises';
import { closedAnswer, nonceOf } from '../../../machines/round/sentinel.ts';
import type { TrafficEvent } from '../../browser/traffic.ts';
import type { Provider } from '../provider.ts';
import { Masker } from './masker.ts';
import { PayloadScrubber } from './payloads.ts';
import { replayTraffic } from './replay.ts';

// Scrubbing lists no secrets. It masks everything, and puts back only what today's readers turn out to need.

const STREAM_TYPE = /event-stream|ndjson|jsonl|json-seq|connect\+|grpc/;
/** A part of a path that is no id, such as `v1` or `chat.ChatService`. */
const ROUTE_NAME = /^(?:[A-Za-z_$.-]|(?<=\bv)\d)+$/;
/** Stops the search for needed words in traffic that is too large for it. What is left is then masked. */
const MAX_SCRUBBED_CHARS = 200 * 1024 * 1024;

export interface Scrubbing {
  provider: Provider;
  sentinel: string;
  /** The prompt and its answer, which are kept. */
  ourTexts: string[];
}

/** What the readers conclude from the traffic. Scrubbing must not change it. */
function outcomeOf({ provider, sentinel }: Scrubbing, events: TrafficEvent[]): string {
  const { sends, reading, general } = replayTraffic(provider, sentinel, events);
  const { status, model, conversationId, text } = reading;
  const isWhole = closedAnswer(text, sentinel) !== null;
  return JSON.stringify([!!sends.known, status, model, !!conversationId, isWhole, general.hasCandidates]);
}

/**
 * The items without which `holds` fails, found by leaving out halves of the rest. `holds` must be true of all of them.
 * Once `isOver`, those that are undecided are left out.
 */
async function neededAmong<Item>(
  items: Item[],
  holds: (kept: Set<Item>) => boolean,
  isOver: () => boolean = () => false,
): Promise<Set<Item>> {
  const kept = new Set(items);
  const groups = [items];
  for (let group = groups.pop(); group; group = groups.pop()) {
    await yieldToEvents();
    for (const item of group) kept.delete(item);
    if (isOver() || holds(kept)) continue;
    for (const item of group) kept.add(item);
    const half = group.length >> 1;
    if (half > 0) groups.push(group.slice(0, half), group.slice(half));
  }
  return kept;
}

/** Each reply's chunks as one, where the last of them stood, since a chunk may end in the middle of a value. */
function withWholeReplies(events: readonly TrafficEvent[]): TrafficEvent[] {
  const chunks = new Map<string, (TrafficEvent & { kind: 'data' })[]>();
  for (const event of events.filter((one) => one.kind === 'data')) {
    if (!chunks.has(event.id)) chunks.set(event.id, []);
    chunks.get(event.id)!.push(event);
  }
  return events.flatMap((event): TrafficEvent | [] => {
    if (event.kind !== 'data') return event;
    const all = chunks.get(event.id)!;
    if (event !== all.at(-1)) return [];
    return { ...event, bytes: Buffer.concat(all.map(({ bytes }) => Buffer.from(bytes, 'base64'))).toString('base64') };
  });
}

/** The sources that carried the prompt or stream, and any other that a reader needs. Lists and profiles are neither. */
async function relevantEvents(scrubbing: Scrubbing, events: TrafficEvent[]): Promise<TrafficEvent[]> {
  const isRelevant = (event: TrafficEvent): boolean =>
    event.kind === 'frameSent' ||
    (event.kind === 'request' && event.body !== undefined) ||
    (event.kind === 'response' && STREAM_TYPE.test(event.mimeType));
  const idsOf = (some: TrafficEvent[]): Set<string> =>
    new Set(some.flatMap((event) => ('id' in event ? event.id : [])));
  const relevant = idsOf(events.filter(isRelevant));
  const only = (others: Set<string>): TrafficEvent[] =>
    events.filter((event) => !('id' in event) || relevant.has(event.id) || others.has(event.id));
  const outcome = outcomeOf(scrubbing, events);
  const others = [...idsOf(events)].filter((id) => !relevant.has(id));
  return only(await neededAmong(others, (kept) => outcomeOf(scrubbing, only(kept)) === outcome));
}

function masked(events: TrafficEvent[], masker: Masker): TrafficEvent[] {
  const payloads = new PayloadScrubber(masker);
  const scrubbed = (base64: string): string => payloads.body(Buffer.from(base64, 'base64')).toString('base64');
  return events.map((event) => {
    if (event.kind === 'data' || event.kind === 'frame') return { ...event, bytes: scrubbed(event.bytes) };
    if (event.kind !== 'request' && event.kind !== 'frameSent') return event;
    const body = event.body && scrubbed(event.body);
    if (event.kind === 'frameSent') return { ...event, body };
    const { origin, pathname } = new URL(event.url);
    // The send's path shows where a site has moved to. Any other may name a conversation or a person.
    const path = pathname.split('/').map((part) => (body && ROUTE_NAME.test(part) ? part : masker.text(part)));
    return { ...event, url: origin + path.join('/'), body };
  });
}

/** A round's traffic with nothing in it but our own texts, the format's structure, and what the readers need. */
export async function scrubTraffic(scrubbing: Scrubbing, recorded: readonly TrafficEvent[]): Promise<TrafficEvent[]> {
  const events = await relevantEvents(scrubbing, withWholeReplies(recorded));
  const maskerKeeping = (isKept: (word: string) => boolean): Masker =>
    new Masker(scrubbing.ourTexts, nonceOf(scrubbing.sentinel), isKept);
  const keeping = (words: Set<string>): TrafficEvent[] =>
    masked(
      events,
      maskerKeeping((word) => words.has(word)),
    );

  const keepingAll = maskerKeeping(() => true);
  const outcome = outcomeOf(scrubbing, masked(events, keepingAll));
  let triesLeft = MAX_SCRUBBED_CHARS / JSON.stringify(events).length;
  const holds = (words: Set<string>): boolean => outcomeOf(scrubbing, keeping(words)) === outcome;
  return keeping(await neededAmong([...keepingAll.words], holds, () => triesLeft-- < 0));
}
