import { mkdirSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { assertWritable } from '../../client/paths.ts';
import type { Check } from '../../contract/views/checks.ts';
import { failure, failureOf, type Failure } from '../../base/errors.ts';
import type { CommandName, InputOf, OutputOf } from '../../contract/index.ts';
import { writeWhole } from '../../base/files.ts';
import { report, type Host, type Report } from '../compat-command.ts';
import { jsonText } from './files.ts';

/** The findings of one of the manual's checking commands, and the folder of evidence that goes with them. */
export class Checkup {
  private readonly checks: Check[] = [];
  private firstError: Failure | undefined;

  constructor(
    readonly host: Host,
    readonly folder: string | null,
  ) {}

  static inFolder(host: Host, name: string, given: string | undefined, family = 'webgpt'): Checkup {
    if (!given) return new Checkup(host, mkdtempSync(join(tmpdir(), `surf-${family}-${name}-`)));
    assertWritable(given, 'folder');
    mkdirSync(given, { recursive: true });
    return new Checkup(host, given);
  }

  check(name: string, ok: unknown, detail: string, error?: Failure): boolean {
    this.checks.push({ name, ok: !!ok, detail });
    if (!ok) this.firstError ??= error;
    return !!ok;
  }

  /** Whether every check whose name starts with this folder's has passed. */
  holdsIn(place: string): boolean {
    return this.checks.every(({ name, ok }) => ok || !name.startsWith(`${place}/`));
  }

  /** A call that is itself a check. Undefined if it failed. */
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

  async keep(name: string, content: string | Buffer | object): Promise<string> {
    const file = join(this.folder!, name);
    await writeWhole(file, typeof content === 'string' || Buffer.isBuffer(content) ? content : jsonText(content));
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
    if (resultFile) await this.keep(resultFile, result);
    const lines = this.checks.map((one) => `${one.ok ? 'ok  ' : 'FAIL'}  ${one.name}: ${one.detail}`);
    const hint = this.folder ? `The evidence is in ${this.folder}.` : undefined;
    const error = ok
      ? undefined
      : (this.firstError ?? failure('unhealthy', `Failed: ${failures.join(', ')}.`, { hint }));
    return report(result, [...lines, ...(hint ? [hint] : [])].join('\n'), { error });
  }
}
