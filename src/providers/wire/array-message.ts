import type { ProtoMessage } from './protobuf.ts';
import { isTree } from './values.ts';

/** A protobuf message in either of its encodings: bytes, or Google's JSON arrays. */
export interface Message extends Pick<ProtoMessage, 'has' | 'number' | 'text'> {
  message(field: number): Message;
  messages(field: number): Message[];
}

/** The message that these fields lead to, one inside the other. */
export const nested = (root: Message, ...fields: number[]): Message =>
  fields.reduce((outer, field) => outer.message(field), root);

/**
 * A protobuf message in Google's JSON form: field N is at index N − 1, or under the key N in an object that ends the
 * array. As in `ProtoMessage`, an absent field has its zero value, and one of another type throws.
 */
export class ArrayMessage implements Message {
  private readonly items: unknown[];

  constructor(value: unknown) {
    this.items = listOf(value);
  }

  has(field: number): boolean {
    return this.value(field) !== null;
  }

  number(field: number): number {
    const value = this.value(field) ?? 0;
    if (typeof value !== 'number' && typeof value !== 'boolean') throw new Error(`Field ${field} is not a number`);
    return Number(value);
  }

  text(field: number): string {
    const value = this.value(field) ?? '';
    if (typeof value !== 'string') throw new Error(`Field ${field} is not text`);
    return value;
  }

  message(field: number): ArrayMessage {
    return new ArrayMessage(this.value(field));
  }

  messages(field: number): ArrayMessage[] {
    return this.list(field).map((item) => new ArrayMessage(item));
  }

  /** The numbers of the fields that are present. */
  get fields(): number[] {
    const last = this.items.at(-1);
    const keyed = isTree(last) && !Array.isArray(last) ? Object.keys(last).map(Number) : [];
    return [...this.items.map((_, index) => index + 1), ...keyed].filter((field) => this.has(field));
  }

  list(field: number): unknown[] {
    return listOf(this.value(field));
  }

  private value(field: number): unknown {
    const last = this.items.at(-1);
    const isKeyed = isTree(last) && !Array.isArray(last) && field >= this.items.length;
    return (isKeyed ? last[field] : this.items[field - 1]) ?? null;
  }
}

function listOf(value: unknown): unknown[] {
  if (value === null || value === undefined) return [];
  if (!Array.isArray(value)) throw new Error('Not an array');
  return value;
}
