import { BinaryReader, BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import type { Json } from './wire.ts';

type Value = string | number | boolean | Fields;

/** A protobuf message, by field number. A list is a repeated field. */
export interface Fields {
  [field: number]: Value | Value[] | null | undefined;
}

/** The binary form, which leaves out zero, false and empty text. */
export function toProtobuf(fields: Fields): Uint8Array {
  const writer = new BinaryWriter();
  for (const [field, values] of Object.entries(fields) as [string, Fields[number]][])
    for (const value of Array.isArray(values) ? values : values ? [values] : []) {
      if (typeof value === 'string') writer.tag(Number(field), WireType.LengthDelimited).string(value);
      else if (typeof value === 'object') writer.tag(Number(field), WireType.LengthDelimited).bytes(toProtobuf(value));
      else writer.tag(Number(field), WireType.Varint).uint64(Number(value));
    }
  return writer.finish();
}

/** Google's JSON form, in which field N is index N - 1. */
export function toArrays(fields: Fields): Json[] {
  const convert = (value: Fields[number]): Json =>
    Array.isArray(value) ? value.map(convert) : value && typeof value === 'object' ? toArrays(value) : (value ?? null);
  const length = Math.max(0, ...Object.keys(fields).map(Number));
  return Array.from({ length }, (_, index) => convert(fields[index + 1]));
}

/** Reads a message of either form by paths of field numbers. What is absent reads as empty. */
export class Message {
  constructor(private readonly source: Uint8Array | Json[] = []) {}

  has(...path: number[]): boolean {
    return this.value(path) !== undefined;
  }

  child(...path: number[]): Message {
    return new Message(this.value(path));
  }

  text(...path: number[]): string {
    const value = this.value(path) ?? '';
    return typeof value === 'string' ? value : new TextDecoder('utf-8', { ignoreBOM: true }).decode(value);
  }

  number(...path: number[]): number {
    return Number(this.value(path) ?? 0);
  }

  /** The items of a repeated field. */
  list(field: number): Message[] {
    const items: Json[] = Array.isArray(this.source) ? (this.source[field - 1] ?? []) : occurrences(this.source, field);
    return items.map((item) => new Message(item));
  }

  private value(path: number[]): Json {
    const step = (source: Json, field: number): Json =>
      (source instanceof Uint8Array ? occurrences(source, field)[0] : source?.[field - 1]) ?? undefined;
    return path.reduce(step, this.source);
  }
}

function occurrences(bytes: Uint8Array, wanted: number): (Uint8Array | number)[] {
  const found = [];
  for (const reader = new BinaryReader(bytes); reader.pos < reader.len;) {
    const [field, type] = reader.tag();
    const value = type === WireType.Varint ? Number(reader.uint64()) : reader.bytes();
    if (field === wanted) found.push(value);
  }
  return found;
}
