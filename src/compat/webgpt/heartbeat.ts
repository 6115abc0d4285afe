import { iso } from '../../base/time.ts';
import type { ProgressSample, StoredRound } from '../../contract/rounds/file-formats.ts';
import type { Options } from './options.ts';

function assistantIn(sample: ProgressSample | undefined) {
  const isHidden = sample?.isHidden ?? null;
  return {
    message_chars: sample?.chars ?? 0,
    message_sha256: sample?.sha256 ?? null,
    tail_excerpt: sample?.tail ?? '',
    last_changed_at: sample ? iso(sample.changedAt) : null,
    sentinel_seen: sample?.endsInSentinel ?? false,
    page_sentinel_seen: sample?.pageEndsInSentinel ?? false,
    stable_poll_count: sample?.unchanged ?? 0,
    source: sample?.source ?? null,
    message_id: sample?.messageId ?? null,
    turn_index: sample?.turnIndex ?? null,
    document_hidden: isHidden,
    visibility_state: isHidden === null ? null : isHidden ? 'hidden' : 'visible',
    background_hidden_polls: sample?.hiddenCount ?? 0,
  };
}

/** The round's steps and the samples of its answer, oldest first. */
export function eventsOf({ round, timeline, samples }: StoredRound) {
  const { sentinel } = round.request;
  return [
    ...timeline.map(({ at, event, step, detail }) => ({
      at,
      event: 'phase',
      sentinel,
      phase: step,
      cause: event,
      detail,
    })),
    ...samples.map((sample) => ({
      at: iso(sample.at),
      event: 'assistant_snapshot',
      sentinel,
      assistant: assistantIn(sample),
    })),
  ].toSorted((one, other) => one.at.localeCompare(other.at));
}

export function heartbeatOf({ stablePolls }: Options, { round, view, samples }: StoredRound) {
  const sample = samples.at(-1);
  const assistant = Object.entries({ ...assistantIn(sample), required_stable_polls: stablePolls });
  return {
    schema: 'surf.webgpt_heartbeat.v1',
    stream_schema: 'surf.webgpt_assistant_stream.v1',
    round_id: round.id,
    sentinel: round.request.sentinel,
    phase: round.step,
    page_state: view.state,
    submitted_at: view.accepted_at,
    updated_at: iso(Math.max(round.updatedAt, sample?.at ?? 0)),
    ...Object.fromEntries(assistant.map(([name, value]) => [`assistant_${name}`, value])),
  };
}
