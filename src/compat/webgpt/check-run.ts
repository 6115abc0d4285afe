import { mkdirSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { failure, failureOf, type Failure } from '../../base/errors.ts';
import { writeAtomically } from '../../base/files.ts';
import { assertWritable } from '../../client/paths.ts';
import type { CommandName, InputOf, OutputOf } from '../../contract/index.ts';
import type { Check } from '../../contract/views/checks.ts';
import { report, type Host, type Report } from '../compat-command.ts';
import { jsonText } from './files.ts';

/** The findings of one of WebGPT's checking commands, and its folder of evidence. */
export class CheckRun {
  private readonly checks: Check[] = [];
  private firstError: Failure | undefined;

  constructor(
    readonly host: Host,
    readonly folder: string | null,
  ) {}

  static inFolder(host: Host, name: string, given: string | undefined, family = 'webgpt'): CheckRun {
    if (!given) return new CheckRun(host, mkdtempSync(join(tmpdir(), `surf-${family}-${name}-`)));
    assertWritable(given, 'folder');
    mkdirSync(given, { recursive: true });
    return new CheckRun(host, given);
  }

  check(name: string, ok: unknown, detail: string, error?: Failure): void {
    this.checks.push({ name, ok: !!ok, detail });
    if (!ok) this.firstError ??= error;
  }

  /** Whether every check in this subfolder has passed. */
  hasPassedIn(subfolder: string): boolean {
    return this.checks.every(({ name, ok }) => ok || !name.startsWith(`${subfolder}/`));
  }

  /** Runs a command as a check, and returns its output. Undefined if it failed. */
  async call<Name extends CommandName>(
    name: string,
    command: Name,
    input: InputOf<Name>,
    describe: (output: OutputOf<Name>) => string,
  ): Promise<OutputOf<Name> | undefined> {
    try {
      const output = await this.host.client.call(command, input, { signal: this.host.signal });
      this.check(name, true, describe(output));
      return output;
    } catch (cause) {
      this.host.signal.throwIfAborted();
      const error = failureOf(cause);
      this.check(name, false, error.message, error);
      return undefined;
    }
  }

  async saveEvidence(name: string, content: string | Buffer | object): Promise<string> {
    const file = join(this.folder!, name);
    await writeAtomically(file, typeof content === 'string' || Buffer.isBuffer(content) ? content : jsonText(content));
    return file;
  }

  async finish(resultFile: string | null, more: object = {}): Promise<Report> {
    const failures = this.checks.filter(({ ok }) => !ok).map(({ name }) => name);
    const ok = failures.length === 0;
    const result = {
      ok,
      status: ok ? 'pass' : 'fail',
      failures,
      checks: this.checks,
      output_dir: this.folder,
      ...more,
    };
    if (resultFile) await this.saveEvidence(resultFile, result);
    const lines = this.checks.map((one) => `${one.ok ? 'ok  ' : 'FAIL'}  ${one.name}: ${one.detail}`);
    const hint = this.folder ? `The evidence is in ${this.folder}.` : undefined;
    const error = ok
      ? undefined
      : (this.firstError ?? failure('unhealthy', `Failed: ${failures.join(', ')}.`, { hint }));
    return report(result, [...lines, ...(hint ? [hint] : [])].join('\n'), { error });
  }
}
