import { counts, fields, shortened, table, waitingText, type Fields } from '../text.ts';
import { timeColumn, timeText } from '../times.ts';
import type { ChangeView, RoundSummary, RoundView } from './views.ts';

const LISTED_CHARS = 40;

/** What is printed and saved of a round or panel: its value if one was asked for, and else its answer. */
export const resultTextOf = (view: Pick<RoundView, 'value_text' | 'response'>): string | undefined =>
  view.value_text ?? view.response;

/** A site with the model and effort that a round would choose there. */
export const siteText = ({ provider, model, effort }: Record<'provider' | 'model' | 'effort', string | null>): string =>
  `${provider} (${model ? `model ${model}` : "the account's model"}${effort ? `, effort ${effort}` : ''})`;

export function outcomeFields({
  error,
  waiting,
  ...view
}: Pick<RoundView, 'error' | 'waiting' | 'output' | 'created_at' | 'ended_at' | 'warnings'>): Fields {
  return {
    output: view.output,
    created: timeText(view.created_at),
    ended: view.ended_at && timeText(view.ended_at),
    waiting: !error && waiting && waitingText(waiting),
    warnings: view.warnings.join(' '),
    error: error && `[${error.code}] ${error.message}`,
    next: error?.hint,
  };
}

export function roundText(view: RoundView): string {
  const { state, step } = view;
  return fields({
    id: view.id,
    state: state === step || state === 'needs_human' ? state : `${state} (${step})`,
    provider: view.provider,
    label: view.label,
    'asked by': view.asked_by !== 'cli' && view.asked_by,
    sent: view.sent,
    proof:
      view.proof &&
      `${view.proof}, captured from the ${{ dom: 'page', stored: 'stored conversation' }[view.capture as string] ?? view.capture}`,
    model: view.model.observed,
    answer: view.chars > 0 && `${view.chars} characters${view.ended_at && !view.proof ? ', partial' : ''}`,
    conversation: view.conversation_url,
    'rolled over from': view.rollover?.from,
    modes: view.modes.join(', '),
    artifacts: view.artifacts.map(({ name, bytes }) => `${name} (${bytes} bytes)`).join(', '),
    'continued in': view.continued_in,
    follows: view.parent_id,
    panel: view.panel_id,
    ...outcomeFields(view),
  });
}

export function roundTable(rounds: RoundView[]): string {
  if (rounds.length === 0) return 'No rounds.';
  const hasPanels = rounds.some(({ panel_id }) => panel_id);
  const rows = rounds.map((one) => [
    one.id,
    one.state,
    one.provider,
    timeColumn.cell(one.created_at),
    one.label ?? '',
    ...(hasPanels ? [one.panel_id ?? ''] : []),
    one.error?.code ?? one.waiting?.code ?? '',
    shortened(one.title, LISTED_CHARS),
  ]);
  return table([
    [
      'ID',
      'STATE',
      'PROVIDER',
      timeColumn.heading('CREATED'),
      'LABEL',
      ...(hasPanels ? ['PANEL'] : []),
      'NOTE',
      'PROMPT',
    ],
    ...rows,
  ]);
}

export function changeLine(update: ChangeView | Record<'at' | 'id' | 'event' | 'state', string>): string {
  const { at, id, event } = update;
  const { step, detail } = 'step' in update ? update : { step: update.state, detail: null };
  return `${timeText(at)}  ${id}  ${event} → ${step}${detail ? ` (${detail})` : ''}`;
}

export function summaryText({ total, states, codes, index }: RoundSummary): string {
  return fields({
    rounds: total,
    states: counts(states),
    codes: Object.entries(codes)
      .map(([code, count]) => `${count} ${code}`)
      .join(', '),
    index,
  });
}
