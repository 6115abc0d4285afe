import { constants, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Paths } from './paths.ts';

const writers = ['daemon', 'worker', 'supervisor'] as const;
export type Writer = (typeof writers)[number];

/** A jump in the count that is larger than any lead that Redis's count can have over the home's. */
const LEAP = 1_000_000;
const DIGITS = 16;

/**
 * How many of this machine's writes Redis has confirmed. Redis counts them too, so one whose count is lower has lost
 * some. Each process has its own file, since a shared one could be left with the lower of two counts.
 */
export class WriteCount {
  private noted = 0;

  constructor(
    private readonly paths: Pick<Paths, 'store'>,
    private readonly writer: Writer,
  ) {}

  read(): number {
    return Math.max(this.noted, ...writers.map((writer) => this.readOf(writer)));
  }

  /** Writes the count in place and at a fixed width, so that it works on a full disk and no reader sees an empty file. */
  note(count: number): void {
    if (count <= this.noted) return;
    if (this.noted === 0) mkdirSync(this.paths.store, { recursive: true, mode: 0o700 });
    const flag = constants.O_WRONLY | constants.O_CREAT;
    writeFileSync(this.fileOf(this.writer), String(count).padStart(DIGITS, '0'), { flag: flag as never });
    this.noted = count;
  }

  /** Records a loss of unknown size, by raising the count above any that Redis can have. */
  declareLoss(): void {
    this.note(this.read() + LEAP);
  }

  private fileOf(writer: Writer): string {
    return join(this.paths.store, `${writer}.count`);
  }

  private readOf(writer: Writer): number {
    const file = this.fileOf(writer);
    return (existsSync(file) && Number(readFileSync(file, 'utf8'))) || 0;
  }
}
