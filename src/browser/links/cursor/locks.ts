import pLimit from 'p-limit';
import { z } from 'zod';
import { writeAtomically } from '../../../base/files.ts';
import { readValidated } from '../../../base/json-file.ts';
import type { Bridge } from './bridge.ts';

const RETRY_MS = 3000;

/**
 * Locks views against the user's input while rounds act in them. A lock outlives the daemon, so each is written to a
 * file before it is taken, and whoever next reads the file unlocks the views that nothing holds.
 */
export class ViewLocks {
  private readonly held = new Map<object, string>();
  private readonly oneAtATime = pLimit(1);
  private retry: NodeJS.Timeout | undefined;

  constructor(
    private readonly file: string,
    private readonly connect: () => Promise<Bridge>,
  ) {}

  async hold(holder: object, viewId: string): Promise<void> {
    this.held.set(holder, viewId);
    const locked = await this.oneAtATime(async () => {
      const bridge = await this.connect();
      await this.record([...this.recorded, viewId]);
      const reply = await bridge.call('lock', { viewId });
      if (reply.viewId && reply.viewId !== viewId) await this.record([...this.recorded, reply.viewId]);
      return reply.viewId;
    });
    if (locked === viewId) return;
    // The view had closed, so the bridge may have locked another.
    await this.release(holder);
    throw new Error('The tab has gone.');
  }

  async release(holder: object): Promise<void> {
    if (this.held.delete(holder)) await this.unlockUnheld();
  }

  /** Never fails: while the bridge is away, it tries again in the background. */
  async unlockUnheld(): Promise<void> {
    clearTimeout(this.retry);
    await this.oneAtATime(async () => {
      for (const viewId of this.recorded.filter((one) => !this.isHeld(one))) await this.unlock(viewId);
    }).catch(() => (this.retry = setTimeout(() => void this.unlockUnheld(), RETRY_MS).unref()));
  }

  private async unlock(viewId: string): Promise<void> {
    const bridge = await this.connect();
    // For a view that has closed, the bridge would unlock another.
    if ((await bridge.tabs()).some((tab) => tab.viewId === viewId)) {
      const { viewId: unlocked } = await bridge.call('unlock', { viewId });
      if (unlocked && this.isHeld(unlocked)) await bridge.call('lock', { viewId: unlocked });
    }
    await this.record(this.recorded.filter((one) => one !== viewId));
  }

  private isHeld(viewId: string): boolean {
    return [...this.held.values()].includes(viewId);
  }

  private get recorded(): string[] {
    return readValidated(this.file, z.array(z.string())) ?? [];
  }

  private record(viewIds: string[]): Promise<void> {
    return writeAtomically(this.file, JSON.stringify([...new Set(viewIds)]), 0o600);
  }
}
