/** A run's only source of chance (SplitMix32), so that its seed decides everything. */
export class Dice {
  private lastSerial = 0;

  constructor(private state: number) {}

  /** From 0 up to, but not including, `limit`. */
  below(limit: number): number {
    let bits = (this.state = (this.state + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return Math.floor((((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32) * limit);
  }

  /** Stands in for a random id: of a tab, a latch, a lock or an operation. */
  serial(): number {
    return ++this.lastSerial;
  }

  percent(chance: number): boolean {
    return chance > 0 && this.below(10_000) < chance * 100;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)]!;
  }
}
