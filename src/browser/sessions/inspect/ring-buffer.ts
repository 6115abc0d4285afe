/** A bounded list of the newest items, which tells its followers of each item that is ready. */
export class RingBuffer<Item> {
  items: Item[] = [];
  /** How many items have been dropped for newer ones. */
  dropped = 0;
  private readonly followers = new Set<(item: Item) => void>();

  constructor(private readonly size: number) {}

  /** Adds an item, and returns the one that was dropped for it, if any. */
  add(item: Item): Item | undefined {
    if (this.items.push(item) <= this.size) return undefined;
    this.dropped++;
    return this.items.shift();
  }

  announce(item: Item): void {
    for (const follower of this.followers) follower(item);
  }

  async follow(follower: (item: Item) => void, until: AbortSignal): Promise<void> {
    this.followers.add(follower);
    if (!until.aborted) await new Promise((resolve) => until.addEventListener('abort', resolve));
    this.followers.delete(follower);
  }

  clear(): void {
    this.items = [];
    this.dropped = 0;
  }
}
