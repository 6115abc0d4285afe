import { writePrivately } from '../../base/files.ts';
import type { ActivityEntry } from '../../contract/engine/activity.ts';
import { activityLog } from '../../engine/activity.ts';
import type { Handler } from '../../engine/services.ts';

/** The entries as input for `surf batch`. If all went to one tab, none names it, so they can be replayed in any. */
function scriptOf(chosen: ActivityEntry[]): string {
  const namesTabs = new Set(chosen.flatMap(({ tab_id }) => tab_id ?? [])).size > 1;
  const lines = chosen.map(({ line, tab_id, failed, is_whole }) => {
    const mark = failed ? '# failed · ' : is_whole ? '' : '# secret · ';
    return `${mark}${line}${namesTabs && tab_id !== null ? ` --tab-id ${tab_id}` : ''}\n`;
  });
  return lines.join('');
}

const activity: Handler<'activity'> = async ({ tab = '', match = tab, limit, follow, batch }, call) => {
  const viewsOf = ({ title, ...entry }: (typeof activityLog.items)[number]): ActivityEntry[] => {
    const words = `${entry.url}\n${title}\n${entry.line}`.toLowerCase();
    return `id:${entry.tab_id}` === match || words.includes(match.toLowerCase()) ? [entry] : [];
  };
  const chosen = activityLog.items.flatMap(viewsOf).slice(-limit);
  if (batch) await writePrivately(batch, scriptOf(chosen));
  if (follow) {
    for (const entry of chosen) call.update(entry);
    await activityLog.follow((entry) => viewsOf(entry).forEach((view) => call.update(view)), call.signal);
  }
  return { steps: chosen };
};

export const activityHandlers = { activity };
