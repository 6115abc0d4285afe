import { actionsFor, whyNot } from '../../../machines/round/actions.ts';
import { stateOf, type RoundAction } from '../../../machines/round/state.ts';
import { runHasEnded } from '../../../machines/workflow/state.ts';
import type { OutputOf } from '../../contract/index.ts';
import { awaitedParentOf } from '../../engine/rounds/parents.ts';
import { selectRounds, selectRuns } from '../../engine/rounds/select.ts';
import type { Handler } from '../../engine/services.ts';
import { viewRun } from '../../engine/workflows/view.ts';
import { storedLabels } from '../../store/labels.ts';

type Preview = OutputOf<'rounds.preview'>;

const REMEDIES: RoundAction[] = ['retry', 'recover', 'ask_again'];

const preview: Handler<'rounds.preview'> = async ({ decision, ...filter }, call) => {
  const { store } = call;
  const chosen = new Map<string, Preview['rounds'][number]>();
  const left = new Map<string, Preview['left'][number]>();
  // Oldest first, since a follow-up can be retried if its parent is.
  for (const round of (await selectRounds(store, filter)).rounds.toReversed()) {
    const stored = await awaitedParentOf(store, round);
    const parent = stored && chosen.has(stored.id) ? { ...stored, step: 'queued' as const } : stored;
    const reason = whyNot(decision, round, parent);
    if (!reason) {
      chosen.set(round.id, { id: round.id, title: round.request.title, state: stateOf(round) });
      continue;
    }
    const instead =
      decision === 'cancel' ? undefined : actionsFor(round, parent).find((action) => REMEDIES.includes(action));
    const group = `${reason} ${instead}`;
    left.set(group, { reason, instead, count: (left.get(group)?.count ?? 0) + 1 });
  }
  const open = decision === 'cancel' ? await selectRuns(store, filter) : [];
  const runs = await Promise.all(
    open.filter(({ run }) => !runHasEnded(run.state)).map(({ run }) => viewRun(call, run)),
  );
  return {
    rounds: [...chosen.values()].toReversed(),
    runs: runs.map(({ id, name, state }) => ({ id, name, state })),
    left: [...left.values()],
  };
};

const labels: Handler<'rounds.labels'> = async (_, { store }) => ({ labels: await storedLabels(store) });

export const previewHandlers = { 'rounds.preview': preview, 'rounds.labels': labels };
