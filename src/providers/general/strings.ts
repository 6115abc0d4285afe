import { isUtf8 } from 'node:buffer';
import { BinaryReader, WireType } from '@bufbuild/protobuf/wire';
import { decodeMulti } from '@msgpack/msgpack';
import { CONTROL_CHARACTER, inflated } from '../../browser/hub/outgoing.ts';
import { parseJson } from '../../base/json-lines.ts';
import type { Message } from './framing.ts';

/** Where a string stands in a message. Strings at the same place in one message after another may be parts of one text. */
interface Place {
  /** The keys that lead to it. Positions in a list are left out. */
  path: string;
  /** What the message says of it: its type, or the operation and the target of a patch. */
  labels: string;
  isThinking: boolean;
  depth: number;
}

export interface Leaf extends Omit<Place, 'depth'> {
  text: string;
}

export interface Contents {
  leaves: Leaf[];
  /** Words by which it says that something is over, each with its key. */
  endMarks: string[];
}

const MAX_DEPTH = 40;
const LABEL_KEY = /^(o|p|op|path|mask|msg|event|role|kind|phase|channel|variant|tag|.*(type|Type|Tag))$/;
const THINKING = /think|thought|reasoning|^analysis$|^commentary$/i;
const THINKING_FLAG = /^(is_?)?(thinking|thought|reasoning)$/i;
const END_WORD = /\b(done|finish|finished|complete|completed|end|ended|stop|final|close|closed|idle)\b/;
/** Words for the parts of a turn. The end of a part is not the end of the turn. */
const PART_WORD = /\b(block|part|item|step|tool|think|thinking|thought|reasoning)\b/;
const BASE64 = /^[\w+/-]{16,}={0,2}$/;

const isScalar = (value: unknown): boolean => typeof value !== 'object' || value === null;

function saysEnd(name: string): boolean {
  if (!/^\[?[\w./-]{1,80}]?$/.test(name)) return false;
  const words = name.replaceAll(/(?<=[a-z])(?=[A-Z])|_/g, ' ').toLowerCase();
  return END_WORD.test(words) && !PART_WORD.test(words);
}

/** The length-delimited fields of a protobuf message, or undefined if the bytes are not one. */
function protobufFields(bytes: Uint8Array): [number, Uint8Array][] | undefined {
  const [reader, fields] = [new BinaryReader(bytes), [] as [number, Uint8Array][]];
  try {
    while (reader.pos < reader.len) {
      const [field, type] = reader.tag();
      if (type === WireType.StartGroup || type === WireType.EndGroup) return undefined;
      if (type === WireType.LengthDelimited) fields.push([field, reader.bytes()]);
      else reader.skip(type);
    }
    return fields;
  } catch {
    return undefined;
  }
}

/** The maps and arrays in MessagePack bytes. What comes before a fault still counts. */
function* messagePackValues(bytes: Uint8Array): Generator {
  try {
    for (const value of decodeMulti(bytes)) if (!isScalar(value)) yield value;
  } catch {}
}

const labelled = (place: Place, labels: string[]): Place => ({
  ...place,
  // A patch that adds the next item to a list names a new position each time.
  labels: [place.labels, ...labels.map((label) => label.replace(/\d+$/, ''))].join(' '),
  isThinking: place.isThinking || labels.some((label) => THINKING.test(label)),
});

const under = (place: Place, key: string | number): Place => ({
  ...place,
  path: `${place.path}/${key}`,
  isThinking: place.isThinking || THINKING.test(String(key)),
  depth: place.depth + 1,
});

/** Every string in a message, through JSON, JSON within a string, base64, gzip, protobuf and MessagePack. No schema is needed. */
export function contentsOf({ label, value: root }: Message): Contents {
  const [leaves, endMarks]: [Leaf[], string[]] = [[], label.split(' ').filter(saysEnd)];

  function readString(text: string, place: Place): void {
    const inner = /^[[{]/.test(text) && place.depth > 0 ? parseJson(text) : undefined;
    if (inner) read(inner, under(place, 'json'));
    else if (BASE64.test(text)) readBytes(Buffer.from(text, 'base64'), under(place, 'base64'));
    if (text) leaves.push({ path: place.path, labels: place.labels, isThinking: place.isThinking, text });
    if (saysEnd(text)) endMarks.push(`${place.path}=${text}`);
  }

  /** Reads bytes both as a text and as a nested message, since they can be valid as both. */
  function readBytes(packed: Uint8Array, place: Place): void {
    const given = Buffer.from(packed.buffer, packed.byteOffset, packed.length);
    const bytes = given[0] === 0x1f ? inflated(given) : given;
    const fields = protobufFields(bytes);
    for (const [field, content] of fields ?? []) read(content, under(place, field));
    const text = isUtf8(bytes) ? bytes.toString() : undefined;
    if (text !== undefined && !CONTROL_CHARACTER.test(text)) readString(text, under(place, 'text'));
    else if (place.depth === 0) for (const value of messagePackValues(bytes)) read(value, under(place, 'pack'));
  }

  /** Reads a list, whose items are alike, or a tuple. In a tuple, such as `["append", path, text]`, the first describe the later. */
  function readArray(items: unknown[], place: Place): void {
    if (!items.some(isScalar)) return items.forEach((item) => read(item, under(place, '*')));
    const labels: string[] = [];
    for (const [index, item] of items.entries()) {
      read(item, labelled(under(place, index), labels));
      const isLabel = index < 2 && (Array.isArray(item) ? item.every(isScalar) : typeof item === 'string');
      if (isLabel && /^[\w,./:-]{1,80}$/.test(String(item))) labels.push(String(item));
    }
  }

  function readObject(entries: [string, unknown][], place: Place): void {
    const isLabel = ([key, value]: [string, unknown]): boolean =>
      typeof value === 'string' && LABEL_KEY.test(key) && /^\S{1,80}$/.test(value) && !key.includes('model');
    const labels = entries.filter(isLabel).map(([, value]) => value as string);
    const flags = entries.filter(([key, value]) => value === true && THINKING_FLAG.test(key)).map(([key]) => key);
    const described = labelled(place, [...labels, ...flags]);
    for (const [key, value] of entries) {
      if (value && typeof value !== 'number' && saysEnd(key)) endMarks.push(`${place.path}/${key}`);
      // A label may itself be the text, under a key such as `msg`, and must not then name its own place.
      read(value, under(isLabel([key, value]) ? place : described, key));
    }
  }

  function read(value: unknown, place: Place): void {
    if (place.depth > MAX_DEPTH) return;
    if (typeof value === 'string') readString(value, place);
    else if (value instanceof Uint8Array) readBytes(value, place);
    else if (Array.isArray(value)) readArray(value, place);
    else if (!isScalar(value)) readObject(Object.entries(value as object), place);
  }

  read(root, { path: label, labels: '', isThinking: THINKING.test(label), depth: 0 });
  return { leaves, endMarks };
}
