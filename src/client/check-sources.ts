import type { RoundView } from '../contract/rounds/views.ts';
import type { SourceCheck, SourceCheckFlags } from '../contract/web/source-check.ts';
import { failureOf, SurfError } from '../base/errors.ts';
import { originRulesOf } from '../home/access/index.ts';
import { inProcessPacker, type CallerContext } from './caller.ts';

/** A round's view or a panel's. */
type Answered = Partial<Pick<RoundView, 'response' | 'citations' | 'warnings'>> & {
  members?: Answered[];
  judge?: { round: Answered | null } | null;
};

export const checkNeedsAnswer = (what: string): SurfError =>
  new SurfError('bad_usage', `--check-sources needs the answer, which ${what} does not wait for. Nothing was sent.`, {
    hint: 'Leave it out, and check the answer when you collect it: surf result ID --wait --check-sources',
  });

/**
 * The last stage of asking: adds the check of its sources to an answer, if that was asked for. The answer is stored by
 * then, and is returned whatever becomes of the check.
 */
export async function withSourcesChecked<View extends Answered>(
  view: View,
  { check_sources, allow_private_sources }: SourceCheckFlags,
  { client, signal, packer = inProcessPacker }: Pick<CallerContext, 'client' | 'signal' | 'packer'>,
  limitMs?: number,
): Promise<View & { source_check?: SourceCheck }> {
  if (!check_sources || view.response === undefined) return view;
  // Each of a panel's answers numbers its own notes.
  const rounds = view.members ? [...view.members, view.judge?.round] : [view];
  const answers = rounds.flatMap((round) =>
    round?.response ? { text: round.response, citations: round.citations } : [],
  );
  try {
    const origins = await originRulesOf(client.configuration);
    return {
      ...view,
      source_check: await packer.checkSources(answers, {
        allow_private: allow_private_sources,
        origins,
        signal,
        limitMs,
      }),
    };
  } catch (error) {
    return {
      ...view,
      warnings: [...(view.warnings ?? []), `The sources were not checked: ${failureOf(error).message}`],
    };
  }
}
