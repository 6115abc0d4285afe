import { relative, resolve } from 'node:path';
import type { ErrorCode } from '../../base/error-codes.ts';
import { SurfError } from '../../base/errors.ts';
import { shellQuote } from '../../base/shell-quote.ts';

const MAX_NAMED = 10;

/** Gathers what is wrong with a selection, so that one run names all of it. */
export class Refusals {
  private readonly all: { code: ErrorCode; path: string; message: string }[] = [];

  constructor(private readonly root: string) {}

  add(code: ErrorCode, path: string, message: string): void {
    this.all.push({ code, path, message });
  }

  /** Throws one error for them all. It has the code of the first, or `sensitive_blocked` if any is a secret. */
  throwIfAny(): void {
    const first = this.all.find(({ code }) => code === 'sensitive_blocked') ?? this.all[0];
    if (!first) return;
    const lines = [first, ...this.all.filter((one) => one !== first)].slice(0, MAX_NAMED).map(({ message }) => message);
    if (this.all.length > MAX_NAMED) lines.push(`And ${this.all.length - MAX_NAMED} more.`);
    const leaveOut = `Leave it out with --files ${shellQuote(`!${first.path}`)}`;
    const hints: Partial<Record<ErrorCode, string>> = {
      sensitive_blocked: `${leaveOut}, or read it through and add --allow-file ${shellQuote(relative('', resolve(this.root, first.path)))}`,
      symlink_escapes: `${leaveOut}, or name its target.`,
      input_not_text: `${leaveOut}, save it as UTF-8, or upload it with --file.`,
      context_too_large: `${leaveOut}, raise --max-file-size, or upload it with --file.`,
    };
    const refused = this.all.map(({ code, path }) => ({ code, path }));
    throw new SurfError(first.code, lines.join('\n'), { hint: hints[first.code], details: { refused } });
  }
}
