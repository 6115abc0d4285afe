import type { Sink } from './wire.ts';

/** A server closes a long-lived stream after this many frames, so that most answers span several. */
const FRAMES_A_STREAM = 24;

/** Frames that outlive any one request. A page reads them from where it left off, in one stream after another. */
export class FrameLog<Frame> implements Sink<Frame> {
  readonly frames: Frame[] = [];
  private readonly readers = new Map<Sink<[position: number, frame: Frame]>, () => void>();

  /** Sends each frame after the first `from`, with its position from 1. */
  read(sink: Sink<[position: number, frame: Frame]>, from: number): void {
    let position = from;
    const catchUp = (): void => {
      for (const frame of this.frames.slice(position, from + FRAMES_A_STREAM)) sink.write([[++position, frame]]);
      if (position < from + FRAMES_A_STREAM) return;
      this.readers.delete(sink);
      sink.end();
    };
    this.readers.set(sink, catchUp);
    sink.onClose(() => this.readers.delete(sink));
    catchUp();
  }

  write(frames: Frame[]): void {
    this.frames.push(...frames);
    for (const catchUp of this.readers.values()) catchUp();
  }

  drop(): void {
    for (const sink of this.readers.keys()) sink.drop();
    this.readers.clear();
  }

  /** The end of a turn is not the end of the log. */
  end(): void {}

  onClose(): void {}
}
