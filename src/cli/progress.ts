import type { UpdateOf } from '../contract/index.ts';
import { waitingText } from '../contract/text.ts';
import { say, showStatus } from './terminal.ts';

const REDRAW_MS = 500;
/** How much of the end of an answer that cannot be printed as it grows is in the live line. */
const TAIL_CHARS = 40;
/** Reasons for waiting that are ordinary, and get no line in a log. */
const routine = ['turn', 'parent', 'tab'];

/** Shows a wait on stderr: a live line on a terminal, and elsewhere only what holds the round up. */
export class Progress implements Disposable {
  private latest: UpdateOf<'result'> | undefined;
  private readonly timer: NodeJS.Timeout | undefined;

  constructor(private readonly live: boolean) {
    if (live) this.timer = setInterval(() => this.draw(), REDRAW_MS);
  }

  readonly update = (view: UpdateOf<'result'>): void => {
    const { waiting, error } = view;
    if (waiting && waiting.code !== this.latest?.waiting?.code && !routine.includes(waiting.code)) {
      say(`Waiting: [${waiting.code}] ${waitingText(waiting)}${error ? `\n${error.hint}` : ''}`);
    }
    this.latest = view;
    this.draw();
  };

  [Symbol.dispose](): void {
    clearInterval(this.timer);
  }

  private draw(): void {
    if (!this.live || !this.latest) return;
    const { step, created_at, chars, draft } = this.latest;
    const seconds = Math.max(0, Math.floor((Date.now() - Date.parse(created_at)) / 1000));
    const time = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
    const tail = draft ? ` · ${draft.slice(-TAIL_CHARS).toWellFormed()}` : '';
    showStatus(`${step} · ${time} · ${chars} characters${tail}`);
  }
}
