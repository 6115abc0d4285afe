import { randomBytes } from 'node:crypto';
import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { causeOf, failureOf, misuse, type Failure } from '../base/errors.ts';
import { sha256 } from '../base/files.ts';
import type { Client } from '../client/index.ts';
import { assertWritable } from '../client/paths.ts';
import { envelopeOf } from '../compat/web-ai/errors.ts';
import type { RoundView } from '../contract/rounds/views.ts';
import { assertNeedsMet } from '../home/access/index.ts';
import type { Parsed } from './parse-arguments.ts';

/*
 * agbrowse's trace of one command. It is built from names, codes, numbers, origins and hashes alone, so there is no
 * prompt, answer, message or path in it that a pattern would have to find and redact.
 */

const TIMELINE_MS = 3000;
/** A long wait or a large file takes many requests. */
const MAX_STEPS = 1000;

/** What a trace takes from the outputs of the engine's commands. */
type Seen = Partial<RoundView> & { url?: string };

interface Step {
  type: string;
  status: string;
  at: string;
  ms?: number;
}

const hashOf = (value: string | number | null | undefined): string | null =>
  value === undefined || value === null ? null : `sha256:${sha256(String(value))}`;

function envelopeFor(failure: Failure) {
  const { errorCode, stage } = envelopeOf(failure).error;
  return { errorCode, stage, code: failure.code, ruleId: failure.details.ruleId };
}

async function timelineOf(call: Client['call'], { id, proof_status }: Seen): Promise<Step[]> {
  if (!proof_status) return [];
  const shown = await call('show', { id: id! }, { signal: AbortSignal.timeout(TIMELINE_MS) }).catch(() => undefined);
  return shown?.timeline.map(({ event, step, at }) => ({ type: `round.${event}`, status: step, at })) ?? [];
}

function recordOf({ entry, input }: Parsed, seen: Seen, steps: Step[], failure: Failure | undefined) {
  const { provider = null, model, tab_id, response, attachments = [], artifacts = [] } = seen;
  const jobId = typeof seen.id === 'string' && seen.state ? seen.id : undefined;
  const address = [seen.conversation_url, seen.url, input.url].flat().find((one) => typeof one === 'string');
  const isAudited = input.require_source_audit && (response !== undefined || failure?.code === 'source_audit_failed');
  return {
    traceVersion: 1,
    // The commands about one round share a file.
    traceId: jobId ? sha256(`trace ${jobId}`).slice(0, 16) : randomBytes(8).toString('hex'),
    command: entry.name,
    provider,
    modelAlias: model?.requested ?? model?.observed ?? null,
    sessionIdHash: hashOf(jobId),
    targetIdHash: hashOf(tab_id),
    urlOrigin: URL.parse(address ?? '')?.origin.replace(/^null$/, '') || null,
    evidenceHashes: [hashOf(response) ?? [], attachments.map((file) => `sha256:${file.sha256}`)].flat(),
    steps,
    artifacts: artifacts.map(({ kind, bytes, sha256: hash }) => ({ kind, bytes, hash: `sha256:${hash}` })),
    sourceAudit: isAudited ? { ok: failure?.code !== 'source_audit_failed' } : null,
    errorEnvelope: failure ? envelopeFor(failure) : null,
    capturedAt: new Date().toISOString(),
  };
}

/** Starts to trace what `client` is asked. Returns the function that appends the record, given the command's failure. */
export async function startTrace(folder: string, parsed: Parsed, client: Client) {
  if (parsed.entry.name === 'mcp') throw misuse('mcp', '--trace-dir is for a single command.');
  await assertNeedsMet(client.configuration, () => [
    { reach: 'files', by: '--trace-dir', isChange: true, path: folder },
  ]);
  assertWritable(folder, 'folder');
  const [steps, seen] = [[] as Step[], {} as Seen];
  const call = client.call.bind(client) as Client['call'];
  client.call = async (name, input, options) => {
    const [started, step]: [number, Step] = [Date.now(), { type: name, status: 'ok', at: new Date().toISOString() }];
    if (steps.length < MAX_STEPS) steps.push(step);
    try {
      const output = await call(name, input, options);
      if (typeof output === 'object') Object.assign(seen, output);
      return output;
    } catch (error) {
      step.status = failureOf(error).code;
      throw error;
    } finally {
      step.ms = Date.now() - started;
    }
  };

  return async (failure: Failure | undefined): Promise<void> => {
    const all = [...steps, ...(await timelineOf(call, seen))].toSorted((one, other) => one.at.localeCompare(other.at));
    const record = recordOf(parsed, seen, all, failure);
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      appendFileSync(join(folder, `${record.traceId}.jsonl`), `${JSON.stringify(record)}\n`, { mode: 0o600 });
    } catch (error) {
      client.warn(`The trace was not written: ${causeOf(error)}.`);
    }
  };
}
