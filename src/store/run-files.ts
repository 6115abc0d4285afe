import { randomBytes } from 'node:crypto';
import { closeSync, constants, openSync, readSync, writeSync } from 'node:fs';
import { mkdir, open, readFile, rm, type FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { parsePlan } from '../../machines/workflow/migrations.ts';
import type { Json, Plan } from '../../machines/workflow/plan.ts';
import type { Ref } from '../../machines/workflow/record.ts';
import type { Secrets } from '../../machines/workflow/secrets.ts';
import { errnoOf } from '../base/errors.ts';
import { parseJson } from '../base/json-lines.ts';
import type { Paths } from '../home/paths.ts';
import { unreadable } from './migrate.ts';

const PRIVATE = 0o600;
const MAX_CACHED_BYTES = 32 * 1024 * 1024;

const planFileOf = (correction?: string): string => (correction ? `plan-${correction}.json` : 'plan.json');

/** What a workflow run, or a schedule, keeps in the home. Pages' text and secrets are here, and never in Redis. */
export class RunFiles implements AsyncDisposable {
  readonly folder: string;
  readonly valuesFile: string;
  private readonly cache = new Map<number, Json>();
  private cachedBytes = 0;
  private writer: FileHandle | undefined;

  constructor(paths: Pick<Paths, 'runs'>, id: string) {
    this.folder = join(paths.runs, id);
    this.valuesFile = join(this.folder, 'values.jsonl');
  }

  async create(plan: Plan, secrets: Secrets, values: string | Buffer = '', correction?: string): Promise<void> {
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    const write = (name: string, content: string | Buffer) =>
      writeFileAtomic(join(this.folder, name), content, { mode: PRIVATE });
    await Promise.all([
      write(planFileOf(correction), JSON.stringify(plan)),
      Object.keys(secrets).length > 0 ? write('secrets.json', JSON.stringify(secrets)) : this.forgetSecrets(),
      values.length > 0 && write('values.jsonl', values),
    ]);
  }

  /** Stores a corrected plan beside the others, and returns its name. It counts once the run's record names it. */
  async addPlan(plan: Plan, secrets: Secrets): Promise<string> {
    const correction = randomBytes(8).toString('hex');
    await this.create(plan, secrets, '', correction);
    return correction;
  }

  async plan(correction?: string): Promise<Plan> {
    const file = join(this.folder, planFileOf(correction));
    const parsed = parsePlan(parseJson(await readFile(file, 'utf8')));
    if ('plan' in parsed) return parsed.plan;
    throw unreadable(file, parsed);
  }

  async secrets(): Promise<Secrets> {
    try {
      return JSON.parse(await readFile(join(this.folder, 'secrets.json'), 'utf8')) as Secrets;
    } catch (error) {
      if (errnoOf(error) === 'ENOENT') return {};
      throw error;
    }
  }

  forgetSecrets(): Promise<void> {
    return rm(join(this.folder, 'secrets.json'), { force: true });
  }

  /** Reads a value through a cache. The value must have been committed, and so never changes. */
  readonly read = ([offset, length]: Ref): Json => {
    if (this.cache.has(offset)) return this.cache.get(offset)!;
    const bytes = Buffer.alloc(length);
    const fd = openSync(this.valuesFile, 'r');
    try {
      readSync(fd, bytes, 0, length, offset);
    } finally {
      closeSync(fd);
    }
    const value = JSON.parse(bytes.toString()) as Json;
    if ((this.cachedBytes += length) > MAX_CACHED_BYTES) {
      this.cache.clear();
      this.cachedBytes = length;
    }
    this.cache.set(offset, value);
    return value;
  };

  /** Writes values at an offset. Whatever is there already was written for a commit that never happened. */
  async write(offset: number, text: string, isNeeded: boolean): Promise<void> {
    if (!text && !isNeeded) return;
    this.writer ??= await open(this.valuesFile, constants.O_WRONLY | constants.O_CREAT, PRIVATE);
    const bytes = Buffer.from(text);
    for (let done = 0; done < bytes.length;)
      done += writeSync(this.writer.fd, bytes, done, bytes.length - done, offset + done);
    if (isNeeded) await this.writer.datasync();
  }

  remove(): Promise<void> {
    return rm(this.folder, { recursive: true, force: true });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.writer?.close();
  }
}
