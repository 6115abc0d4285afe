import { isUtf8 } from 'node:buffer';
import { BinaryReader, BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { parseJson } from '../../base/json-lines.ts';
import { CONTROL_CHARACTER, inflated } from '../../browser/hub/outgoing.ts';
import { envelopes, jsonScanner } from '../wire/framings.ts';
import { isTree } from '../wire/values.ts';
import type { Masker } from './masker.ts';

/** Keys whose values name a kind of thing. They stay, since they show how a changed format is built. */
const KIND_KEY = /^(o|op|event|kind|mask|role|status|channel|phase|variant|intended_usage|type|.*(_type|Type|Tag))$/;
const BASE64 = /^(?:[\w+/-]{16,}={0,2}|[\w+/-]{2,}={1,2})$/;
const FORM = /^[\w.%-]+=[^\s&]*(?:&[\w.%-]+=[^\s&]*)+&?$|^[\w.-]+=%[^\s&]*$/;
const EVENTS = /^data:.*[\r\n]/m;
const EVENT_FIELD = /^(data|event|id|retry):( ?)/;
/** Google writes a value's length on the line before it. */
const LENGTH_LINE = /(?<!\d)\d{1,9}(?=\n$)/;
const GZIPPED = 0x01;
const MAX_DEPTH = 60;

const isText = (bytes: Buffer): boolean => isUtf8(bytes) && !CONTROL_CHARACTER.test(bytes.toString());

type Field = [number: number, type: WireType, value: bigint | Buffer];

/** The fields of a protobuf message, or undefined if the bytes are not one. */
function fieldsOf(bytes: Buffer): Field[] | undefined {
  const [reader, fields] = [new BinaryReader(bytes), [] as Field[]];
  try {
    while (reader.pos < reader.len) {
      const [number, type] = reader.tag();
      if (number > 2000 || type === WireType.StartGroup || type === WireType.EndGroup) return undefined;
      if (type === WireType.Varint) fields.push([number, type, BigInt(reader.int64())]);
      else
        fields.push([
          number,
          type,
          Buffer.from(type === WireType.LengthDelimited ? reader.bytes() : reader.skip(type)),
        ]);
    }
    return fields;
  } catch {
    return undefined;
  }
}

/**
 * Takes a payload apart, through every layer of framing and encoding, masks each string and number in it, and puts it
 * together again. Nothing is copied without being understood: bytes in an unknown encoding become zeros.
 */
export class PayloadScrubber {
  constructor(private readonly masker: Masker) {}

  /** A request's body, a whole reply or a socket's frame. */
  body(packed: Buffer): Buffer {
    const bytes = inflated(packed);
    if (isText(bytes) && !bytes.toString().startsWith('\n')) return Buffer.from(this.document(bytes.toString()));
    return (
      this.enveloped(bytes) ??
      this.binary(bytes, 0) ??
      (isUtf8(bytes) ? Buffer.from(this.document(bytes.toString())) : Buffer.alloc(bytes.length))
    );
  }

  private document(text: string): string {
    if (this.masker.isOurs(text)) return text;
    if (EVENTS.test(text)) return this.lines(text);
    if (!FORM.test(text)) return this.stream(text);
    const fields = [...new URLSearchParams(text)];
    return String(
      new URLSearchParams(
        fields.map(([key, value]): [string, string] => [this.masker.name(key), this.string(value, 0)]),
      ),
    );
  }

  /** JSON values with anything between them: line breaks, lengths or plain text. */
  private stream(text: string): string {
    const parts: string[] = [];
    let between = '';
    const takeValue = (source: string): void => {
      const value = parseJson(source);
      if (value === undefined) return void (between += source);
      const scrubbed = JSON.stringify(this.value(value, 0));
      const length = LENGTH_LINE.exec(between.slice(-12))?.[0];
      const newLength = length ? `${Number(length) + scrubbed.length - source.length}\n` : '';
      parts.push(this.lines(length ? between.slice(0, -length.length - 1) : between), newLength, scrubbed);
      between = '';
    };
    // A value that was cut short is never given, and so is left out.
    jsonScanner(takeValue, (char) => void (between += char))(text);
    return parts.join('') + this.lines(between);
  }

  /** Plain text, or server-sent events. */
  private lines(text: string): string {
    return text.replaceAll(/[^\r\n]+/g, (line) => {
      const [field = '', name] = EVENT_FIELD.exec(line) ?? [];
      const rest = line.slice(field.length);
      return field + (name === 'event' ? this.masker.name(rest) : this.string(rest, 0));
    });
  }

  private value(value: unknown, depth: number, key = ''): unknown {
    if (depth > MAX_DEPTH) return null;
    if (typeof value === 'number') return this.masker.number(value);
    if (typeof value === 'string') return KIND_KEY.test(key) ? this.masker.name(value) : this.string(value, depth);
    if (Array.isArray(value)) return value.map((item) => this.value(item, depth + 1));
    if (!isTree(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([name, item]) => [this.masker.name(name), this.value(item, depth + 1, name)]),
    );
  }

  /** A string may hold JSON, events, or protobuf in base64. */
  private string(text: string, depth: number): string {
    if (this.masker.isOurs(text)) return text;
    const json = /^\s*[[{]/.test(text) ? parseJson(text) : undefined;
    if (json !== undefined) return JSON.stringify(this.value(json, depth + 1));
    if (EVENTS.test(text)) return this.lines(text);
    const decoded = BASE64.test(text) ? inflated(Buffer.from(text, 'base64')) : undefined;
    const isJson = decoded && isTree(parseJson(decoded.toString()));
    const inner = isJson
      ? Buffer.from(this.string(decoded.toString(), depth + 1))
      : decoded && this.binary(decoded, depth + 1);
    return inner ? inner.toString(/[_-]/.test(text) ? 'base64url' : 'base64') : this.masker.text(text);
  }

  /** Connect and gRPC-Web frames, which are written back inflated. A last one that was cut short is left out. */
  private enveloped(bytes: Buffer): Buffer | undefined {
    if (bytes[0]! > 0x03) return undefined;
    const frames: Buffer[] = [];
    envelopes((payload, flags) => {
      const [head, scrubbed] = [Buffer.alloc(5), this.field(inflated(payload), 0)];
      head.writeUInt32BE(scrubbed.length, head.writeUInt8(flags & ~GZIPPED));
      frames.push(head, scrubbed);
    }).write(bytes);
    return frames.length > 0 ? Buffer.concat(frames) : undefined;
  }

  /** Undefined unless the bytes are protobuf. Text may parse as that by chance, and its letters would pass for numbers. */
  private binary(bytes: Buffer, depth: number): Buffer | undefined {
    const fields = depth > MAX_DEPTH ? undefined : fieldsOf(bytes);
    if (!fields || (isText(bytes) && fields.some(([, type]) => type !== WireType.LengthDelimited))) return undefined;
    const writer = new BinaryWriter();
    for (const [number, type, value] of fields) {
      writer.tag(number, type);
      if (typeof value === 'bigint') writer.int64(BigInt(this.masker.number(value)));
      else if (type === WireType.LengthDelimited) writer.bytes(this.field(value, depth + 1));
      else writer.raw(Buffer.alloc(value.length));
    }
    return Buffer.from(writer.finish());
  }

  /** A protobuf field or a frame: a message, a string or other bytes. */
  private field(bytes: Buffer, depth: number): Buffer {
    if (isText(bytes) && this.masker.isOurs(bytes.toString())) return bytes;
    return (
      this.binary(bytes, depth) ??
      (isUtf8(bytes) ? Buffer.from(this.string(bytes.toString(), depth)) : Buffer.alloc(bytes.length))
    );
  }
}
