import { randomBytes } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Fields } from '../../machines/workflow/plan.ts';
import { SurfError } from '../base/errors.ts';
import { readValidated } from '../base/json-file.ts';
import { parseJson } from '../base/json-lines.ts';
import { policySchema, type Policy } from '../contract/policy.ts';
import { RECORD_ID, recordInfo, type RecordInfo } from '../contract/workflows/recording-views.ts';
import type { Paths } from '../home/paths.ts';

/** An argument of a recorded operation, as a playbook declares it. */
export interface RecordedArgument {
  description: string;
  required?: true;
  secret?: true;
  default?: string;
  type?: 'files';
}

/** A step that was taken. Its `args` are a playbook's, so they have placeholders in place of what was typed. */
export interface RecordedStep {
  type: 'step';
  tool: string;
  args: Fields;
  /** `reads` gives content, `moves` navigates, scrolls or waits, and `acts` may change something on the site. */
  effect: 'reads' | 'moves' | 'acts';
  /** The selector of each frame around its target, outermost first. */
  frames: string[];
}

export type RecordedEvent =
  | RecordedStep
  /** A later declaration of the same name replaces an earlier one. */
  | { type: 'argument'; name: string; declared: RecordedArgument }
  | { type: 'mark'; label: string }
  /** A request that may have changed something. */
  | { type: 'write'; request: string }
  /** Something was seen and left out. */
  | { type: 'note'; text: string }
  /** Something may have happened unseen. */
  | { type: 'gap'; text: string }
  /** For each request, the share of the page's words that its reply has. */
  | { type: 'shown'; shares: Record<string, number> }
  | { type: 'attached' }
  | { type: 'detached'; url?: string };

/** A request of the tab, without credentials, typed values or the reply's body. Its texts are templates. */
export interface TracedRequest {
  id: string;
  time: string;
  method: string;
  url: string;
  type: string;
  status: number | null;
  mime_type: string | null;
  bytes: number;
  duration_ms: number | null;
  headers: Record<string, string>;
  body: string | null;
  /** Whether the reply is JSON with a list of two or more objects. */
  has_list: boolean;
}

/** All that a recording holds, wherever it was read. */
export type Recorded = Pick<Recording, 'id' | 'info' | 'events' | 'requests'>;

const PRIVATE = { mode: 0o600 };

/** A recording's folder in the home. The daemon writes `record.json`, and both it and the worker append events. */
export class Recording {
  private readonly folder: string;

  constructor(
    { records }: Pick<Paths, 'records'>,
    readonly id: string,
  ) {
    this.folder = join(records, id);
  }

  static create(paths: Paths, info: Omit<RecordInfo, 'id'>): Recording {
    const recording = new Recording(paths, `rec-${Date.now()}-${randomBytes(4).toString('hex')}`);
    mkdirSync(recording.folder, { recursive: true, mode: 0o700 });
    recording.writeJson('record.json', { id: recording.id, ...info });
    return recording;
  }

  /** Every recording, oldest first. */
  static all(paths: Paths): Recording[] {
    const ids = existsSync(paths.records) ? readdirSync(paths.records).filter((name) => RECORD_ID.test(name)) : [];
    return ids.toSorted().flatMap((id) => (new Recording(paths, id).exists ? new Recording(paths, id) : []));
  }

  static named(paths: Paths, id: string): Recording {
    const recording = new Recording(paths, id);
    if (RECORD_ID.test(id) && recording.exists) return recording;
    throw new SurfError('unknown_record', `There is no recording ${id}.`);
  }

  get exists(): boolean {
    return existsSync(join(this.folder, 'record.json'));
  }

  get info(): RecordInfo {
    const info = readValidated(join(this.folder, 'record.json'), recordInfo);
    if (!info) throw new SurfError('unknown_record', `There is no recording ${this.id}.`);
    return info;
  }

  get events(): RecordedEvent[] {
    return this.readLines('events.jsonl') as RecordedEvent[];
  }

  get requests(): TracedRequest[] {
    return this.readLines('trace.jsonl') as TracedRequest[];
  }

  /** The policies of every command that has met the recording, each as it last was. */
  get policies(): Policy[] {
    return readValidated(join(this.folder, 'policies.json'), policySchema.array()) ?? [];
  }

  set policies(policies: Policy[]) {
    if (this.exists) this.writeJson('policies.json', policies);
  }

  update(change: Partial<RecordInfo>): void {
    this.writeJson('record.json', { ...this.info, ...change });
  }

  add(event: RecordedEvent): void {
    this.appendLine('events.jsonl', event);
  }

  addRequest(request: TracedRequest): void {
    this.appendLine('trace.jsonl', request);
  }

  /** Notes a gap if capture has ended without saying so, as it does when a process is killed. */
  noteIfCutOff(why: string): void {
    if (this.events.findLast(({ type }) => type === 'attached' || type === 'detached')?.type !== 'attached') return;
    this.add({ type: 'gap', text: `Capture was cut off: ${why}. What was done meanwhile is missing.` });
    this.add({ type: 'detached' });
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }

  private writeJson(name: string, value: object): void {
    writeFileAtomic.sync(join(this.folder, name), JSON.stringify(value, null, 2), PRIVATE);
  }

  /** Each line starts with its line break, so that one that a crash cut short does not spoil the next. */
  private appendLine(name: string, value: object): void {
    if (this.exists) appendFileSync(join(this.folder, name), `\n${JSON.stringify(value)}`, PRIVATE);
  }

  private readLines(name: string): unknown[] {
    const file = join(this.folder, name);
    const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n') : [];
    return lines.flatMap((line) => parseJson(line) ?? []);
  }
}
