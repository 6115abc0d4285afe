import { BinaryReader, WireType } from '@bufbuild/protobuf/wire';
import { textOf } from './values.ts';

/**
 * A protobuf message, read by field number with no schema. An absent field has its zero value, as on the wire.
 * Damaged bytes throw, and so does a field of another type than is asked for.
 */
export class ProtoMessage {
  private readonly fields = new Map<number, (number | Uint8Array | null)[]>();

  constructor(bytes: Uint8Array = new Uint8Array()) {
    const reader = new BinaryReader(bytes);
    while (reader.pos < reader.len) {
      const [field, type] = reader.tag();
      const values = this.fields.get(field) ?? [];
      this.fields.set(field, values);
      if (type === WireType.Varint) values.push(Number(reader.int64()));
      else if (type === WireType.LengthDelimited) values.push(reader.bytes());
      else values.push(reader.skip(type, field) && null);
    }
  }

  has(field: number): boolean {
    return this.fields.has(field);
  }

  /** An integer, an enum or a boolean. */
  number(field: number): number {
    if (!this.has(field)) return 0;
    const value = this.fields.get(field)!.at(-1);
    if (typeof value !== 'number') throw new Error(`Field ${field} is not a number`);
    return value;
  }

  text(field: number): string {
    return this.texts(field).at(-1) ?? '';
  }

  texts(field: number): string[] {
    return this.bytes(field).map(textOf);
  }

  message(field: number): ProtoMessage {
    return new ProtoMessage(this.bytes(field).at(-1));
  }

  messages(field: number): ProtoMessage[] {
    return this.bytes(field).map((bytes) => new ProtoMessage(bytes));
  }

  bytes(field: number): Uint8Array[] {
    const values = this.fields.get(field) ?? [];
    if (!values.every((value) => value instanceof Uint8Array)) throw new Error(`Field ${field} has no length`);
    return values;
  }
}
