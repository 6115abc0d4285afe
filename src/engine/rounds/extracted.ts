import type { Round } from '../../../machines/round/record.ts';
import { findValue } from '../../base/answers/find.ts';
import { valueOf } from '../../base/answers/value.ts';
import { failure } from '../../base/errors.ts';
import type { ParsedInputOf } from '../../contract/index.ts';
import type { RoundView } from '../../contract/rounds/views.ts';

/** An ended round's view, with the value that `result --extract` takes from its answer. Nothing is stored. */
export function withExtracted(round: Round, view: RoundView, { extract, block }: ParsedInputOf<'result'>): RoundView {
  const { partial_response, error, ...rest } = view;
  // Such a round has its whole answer, and lacked only the choice that is made here.
  const response = error?.code === 'extract_failed' ? partial_response : view.response;
  if (!extract || response === undefined || (!block && round.answer?.excerpt?.kind === extract)) return view;
  const found = findValue(response, { extract }, block);
  if ('flaw' in found) {
    const unusable = failure('extract_failed', `The answer cannot be used. ${found.flaw}`, {
      details: { id: view.id },
    });
    return {
      ...rest,
      response: undefined,
      value: undefined,
      value_text: undefined,
      partial_response: response,
      error: unusable,
    };
  }
  return { ...rest, response, ...valueOf(response, found.excerpt), warnings: [...view.warnings, ...found.warnings] };
}
