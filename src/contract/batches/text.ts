import { counts, fields, indented, oneLine, paragraphs, table, waitingText } from '../text.ts';
import type { BatchRehearsal, BatchView, RowView } from './views.ts';

export const REHEARSED_PROMPTS = 3;
const BAR_CELLS = 20;
const SHOWN_ANSWER_CHARS = 80;

export const rowCount = (count: number): string => `${count} ${count === 1 ? 'row' : 'rows'}`;

export function timeLeftText(seconds: number): string {
  const minutes = Math.round(seconds / 60);
  if (seconds < 60) return `${seconds} s`;
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function progressBar(done: number, total: number): string {
  const full = Math.floor((BAR_CELLS * done) / Math.max(total, 1));
  return `${'█'.repeat(full)}${'░'.repeat(BAR_CELLS - full)} ${done}/${total}`;
}

export function progressText({ counts: { answered, failed, cancelled }, total, seconds_left }: BatchView): string {
  const bar = progressBar(answered + failed + cancelled, total);
  const left = seconds_left !== null && `about ${timeLeftText(seconds_left)} left`;
  return [bar, failed > 0 && `${failed} failed`, left].filter(Boolean).join(' · ');
}

export function batchText(view: BatchView): string {
  const present = Object.entries(view.counts).filter(([, count]) => count > 0);
  const head = fields({
    id: view.id,
    state: view.state,
    file: view.sheet ? `${view.file}, sheet ${view.sheet}` : view.file,
    label: view.label !== view.file && view.label,
    rows: `${view.total}${present.length > 0 ? `: ${counts(Object.fromEntries(present))}` : ''}`,
    'time left': view.seconds_left !== null && `about ${timeLeftText(view.seconds_left)}`,
    waiting: view.waiting && waitingText(view.waiting),
    output: view.output && `${view.output} (${view.columns.join(', ')})`,
    warnings: view.warnings.join(' '),
  });
  const causes = view.failures.map(({ code, count, rows, message }) => {
    const lines = rows.map(({ line }) => line).join(', ');
    return [String(count), code, count > rows.length ? `${lines}, …` : lines, message];
  });
  return paragraphs(head, causes.length > 0 && table([['ROWS', 'CAUSE', 'LINES', 'MESSAGE'], ...causes]));
}

export function batchTable(batches: BatchView[]): string {
  if (batches.length === 0) return 'No batches.';
  const rows = batches.map(({ id, state, counts: { answered, failed }, total, seconds_left, label }) => [
    id,
    state,
    `${answered}/${total}`,
    failed > 0 ? String(failed) : '',
    seconds_left === null ? '' : timeLeftText(seconds_left),
    label,
  ]);
  return table([['ID', 'STATE', 'ANSWERED', 'FAILED', 'LEFT', 'LABEL'], ...rows]);
}

export const rowTable = (rows: RowView[]): string =>
  table([
    ['LINE', 'ROUND', 'STATE', 'ANSWER'],
    ...rows.map(({ line, id, state, code, answer = '' }) => [
      String(line),
      id ?? '',
      state,
      code ?? oneLine(answer).slice(0, SHOWN_ANSWER_CHARS).toWellFormed(),
    ]),
  ]);

export function rehearsalText({ total, to_ask, sites, rounds, warnings }: BatchRehearsal): string {
  const asking = to_ask === total ? '' : `, and ${to_ask} would be asked`;
  return paragraphs(
    ...rounds.slice(0, REHEARSED_PROMPTS).map(({ line, prompt }) => `Line ${line}:\n${indented(prompt)}`),
    warnings.join('\n'),
    `The rows go to ${sites.join(', ')}.`,
    `${rowCount(total)} ${total === 1 ? 'is' : 'are'} in order${asking}. Nothing was queued.`,
  );
}
