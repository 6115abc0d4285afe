import type { State } from '../../../machines/round/state.ts';
import { failure, type Failure } from '../../base/errors.ts';
import { MAX_XLSX_CELL_CHARS } from '../../base/limits.ts';
import { iso } from '../../base/time.ts';
import { rowCount } from '../../contract/batches/text.ts';
import { rowStates, type BatchView, type RowState } from '../../contract/batches/views.ts';
import type { RoundView } from '../../contract/rounds/views.ts';
import { readRows, type Batch } from '../../home/batch-files.ts';
import { readRounds } from '../../store/records.ts';
import { personNeeded, viewRounds } from '../rounds/view.ts';
import type { Services } from '../services.ts';
import { isBeingQueued } from './locks.ts';
import { writeFailures } from './output.ts';
import { hasNoAnswer, mayAskAgain, withStandings, type Standing, type StandingRow } from './standing.ts';

type Home = Pick<Services, 'store' | 'paths'>;

const LISTED_ROWS = 5;
/** How many of the latest rows give the pace. */
const PACE_ROWS = 50;
/** A row's ordinary reasons for waiting. */
const ROUTINE = ['turn', 'parent', 'tab'];

export const stateOfRow = ({ id }: Batch, { standing }: StandingRow): RowState =>
  standing?.state ?? (isBeingQueued(id) ? 'queued' : 'missing');

export const rowsOf = async ({ store, paths }: Home, batch: Batch): Promise<StandingRow[]> =>
  withStandings(store, (await readRows(paths, batch)).rows);

/** The time that the rows which are `left` will take at the latest pace. A stall lengthens it as it lasts. */
export function secondsLeft(endings: number[], startedAt: number, left: number, now: number): number | null {
  const sorted = endings.toSorted((one, other) => one - other);
  const sinceStart = sorted.filter((at) => at > startedAt);
  // Just after a rerun, only the run before has a pace.
  const times = (sinceStart.length > 0 ? [startedAt, ...sinceStart] : sorted).slice(-PACE_ROWS - 1);
  if (left === 0 || times.length < 2) return null;
  const [first, last, rows] = [times[0]!, times.at(-1)!, times.length - 1];
  const stalled = sinceStart.length > 0 ? (now - first) / (rows + 1) : 0;
  return Math.ceil((left * Math.max((last - first) / rows, stalled)) / 1000);
}

/** Why a row has failed, is cancelled or needs a person. */
export function causeOfRow({ standing }: StandingRow): Pick<Failure, 'code' | 'message'> | undefined {
  if (!standing || !(hasNoAnswer(standing) || standing.state === 'needs_human')) return undefined;
  return standing.problem ?? { code: 'cancelled', message: 'The round was cancelled.' };
}

function failuresOf(rows: StandingRow[]): BatchView['failures'] {
  const causes = new Map<string, BatchView['failures'][number]>();
  for (const row of rows) {
    const [{ line, standing }, problem] = [row, causeOfRow(row)];
    if (!standing || !problem) continue;
    const [{ id }, { code, message }] = [standing, problem];
    if (!causes.has(code)) {
      const { hint } = failure(code, message, { details: { id } });
      causes.set(code, { code, message, hint, count: 0, can_retry: 0, rows: [] });
    }
    const cause = causes.get(code)!;
    if (cause.count++ < LISTED_ROWS) cause.rows.push({ line, id });
    if (mayAskAgain(standing)) cause.can_retry++;
  }
  return [...causes.values()].toSorted((one, other) => other.count - one.count);
}

/** The first queued round of each account, and the first that needs a person. They stand for the rest. */
async function viewFirstWaiting({ store }: Home, standings: Standing[]): Promise<RoundView[]> {
  const queued = standings.filter(({ state }) => state === 'queued').toReversed();
  const firsts = new Map(queued.map(({ account, id }) => [account, id]));
  const parked = standings.find(({ state }) => state === 'needs_human')?.id ?? [];
  return viewRounds(store, await readRounds(store, [parked, ...firsts.values()].flat()));
}

function stateOfBatch({
  answered,
  running,
  queued,
  needs_human,
  failed,
  cancelled,
  missing,
}: BatchView['counts']): State {
  if (running > 0) return 'awaiting';
  if (queued > 0) return answered + failed > 0 ? 'awaiting' : 'queued';
  if (needs_human > 0) return 'needs_human';
  return failed + missing > 0 ? 'failed' : cancelled > 0 ? 'cancelled' : 'captured';
}

function noAnswerFailure(
  id: string,
  { total, counts, can_retry }: Pick<BatchView, 'total' | 'counts' | 'can_retry'>,
): Failure {
  const unknown = counts.failed + counts.cancelled - can_retry;
  const steps = [
    can_retry > 0 && `Ask ${can_retry} again with: surf retry ${id}, or the same command with --retry-failed.`,
    unknown > 0 && `The site may have ${unknown}: see surf batch.rows ${id}, then recover or resend each.`,
    counts.missing > 0 && `${rowCount(counts.missing)} had no round: run the same command again.`,
  ];
  const message = `${total - counts.answered} of ${total} rounds gave no answer.`;
  return failure('batch_failed', message, { details: { id }, hint: steps.filter(Boolean).join(' ') });
}

function warningsOf({ id, name, cutAnswers, unplacedLines }: Batch): string[] {
  const cut = `${rowCount(cutAnswers)} had more than the ${MAX_XLSX_CELL_CHARS} characters that Excel allows a cell. Each such cell says where the rest is.`;
  const unplaced = `No answer was written for ${rowCount(unplacedLines.length)}, such as line ${unplacedLines[0]} of ${name}: in the output, the cells that the prompt names have been changed or removed. For the answers: surf batch.rows ${id}`;
  return [writeFailures.get(id)?.message, cutAnswers > 0 && cut, unplacedLines.length > 0 && unplaced].filter(
    (warning) => typeof warning === 'string',
  );
}

/** A batch's view. Its `error` is there once no row can go on: all have ended, or wait for a person. */
export async function viewBatch(home: Home, batch: Batch): Promise<BatchView> {
  const { id } = batch;
  const rows = await rowsOf(home, batch);
  const standings = rows.flatMap(({ standing }) => standing ?? []);
  const counts = Object.fromEntries(rowStates.map((state) => [state, 0])) as BatchView['counts'];
  for (const row of rows) counts[stateOfRow(batch, row)]++;
  const left = counts.queued + counts.running;
  const hasEnded = left + counts.needs_human === 0;
  const waiting = await viewFirstWaiting(home, standings);
  const held = waiting.find((round) => round.waiting && !ROUTINE.includes(round.waiting.code));
  const needs = waiting.map(personNeeded);
  const isStuck = counts.running === 0 && !isBeingQueued(id) && needs.length > 0 && needs.every(Boolean);
  const endings = standings.flatMap(({ state, endedAt }) => (state === 'cancelled' ? [] : (endedAt ?? [])));
  const endedAt = standings.reduce((last, standing) => Math.max(last, standing.endedAt ?? 0), batch.createdAt);
  const tally = { total: rows.length, counts, can_retry: standings.filter(mayAskAgain).length };
  return {
    id,
    state: isStuck ? 'needs_human' : stateOfBatch(counts),
    label: batch.label,
    title: batch.title,
    file: batch.name,
    sheet: batch.sheet,
    output: batch.output,
    columns: batch.columns.map(({ name }) => name),
    ...tally,
    seconds_left: isStuck ? null : secondsLeft(endings, batch.askedAt, left, Date.now()),
    failures: failuresOf(rows),
    asked_by: batch.askedBy,
    created_at: iso(batch.createdAt),
    ended_at: hasEnded ? iso(endedAt) : null,
    waiting: held?.waiting ?? null,
    held_round: (isStuck ? waiting[0] : held)?.id,
    warnings: warningsOf(batch),
    error: isStuck ? needs[0] : hasEnded && counts.answered < rows.length ? noAnswerFailure(id, tally) : undefined,
  };
}
