import type { Dossier, ProgressSample } from '../../contract/rounds/file-formats.ts';
import type { Options } from './options.ts';

const iso = (time: number): string => new Date(time).toISOString();

function assistantIn(glimpse: ProgressSample | undefined) {
  const isHidden = glimpse?.isHidden ?? null;
  return {
    message_chars: glimpse?.chars ?? 0,
    message_sha256: glimpse?.sha256 ?? null,
    tail_excerpt: glimpse?.tail ?? '',
    last_changed_at: glimpse ? iso(glimpse.changedAt) : null,
    sentinel_seen: glimpse?.endsInSentinel ?? false,
    page_sentinel_seen: glimpse?.pageEndsInSentinel ?? false,
    stable_poll_count: glimpse?.unchanged ?? 0,
    source: glimpse?.source ?? null,
    message_id: glimpse?.messageId ?? null,
    turn_index: glimpse?.turnIndex ?? null,
    document_hidden: isHidden,
    visibility_state: isHidden === null ? null : isHidden ? 'hidden' : 'visible',
    background_hidden_polls: glimpse?.hiddenCount ?? 0,
  };
}

/** The round's steps and the glimpses of its answer, oldest first. */
export function eventsOf({ round, timeline, glimpses }: Dossier) {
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
    ...glimpses.map((glimpse) => ({
      at: iso(glimpse.at),
      event: 'assistant_snapshot',
      sentinel,
      assistant: assistantIn(glimpse),
    })),
  ].toSorted((one, other) => one.at.localeCompare(other.at));
}

export function heartbeatOf({ stablePolls }: Options, { round, view, glimpses }: Dossier) {
  const glimpse = glimpses.at(-1);
  const assistant = Object.entries({ ...assistantIn(glimpse), required_stable_polls: stablePolls });
  return {
    schema: 'surf.webgpt_heartbeat.v1',
    stream_schema: 'surf.webgpt_assistant_stream.v1',
    round_id: round.id,
    sentinel: round.request.sentinel,
    phase: round.step,
    page_state: view.state,
    submitted_at: view.accepted_at,
    updated_at: iso(Math.max(round.updatedAt, glimpse?.at ?? 0)),
    ...Object.fromEntries(assistant.map(([name, value]) => [`assistant_${name}`, value])),
  };
}
