import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { writeWhole } from '../../../src/home/files.ts';
import type { Scene } from '../scene.ts';

/** More than this, and somebody is typing. */
const CLEARING_ATTEMPTS = 4;
/** What another round left behind ends in its sentinel. */
const ANOTHER_PROMPT = /<<<[A-Z_]+:[\w:-]+>>>\s*$/;

/** Saves what a person has written. Drafts are the account's, so one that was begun in another tab turns up too. */
export async function keepDraft(scene: Scene, found: string, ours = ''): Promise<void> {
  const draft = found.replace(ours, '');
  if (!draft.trim() || ours.includes(draft) || ANOTHER_PROMPT.test(draft)) return;
  const file = join(scene.folder, 'draft.txt');
  const earlier = await readFile(file, 'utf8').catch(() => '');
  if (!earlier.includes(draft))
    await writeWhole(file, draft.includes(earlier) ? draft : `${earlier}\n\n${draft}`, 0o600);
  const warning = `An unsent draft was in the composer. It was cleared, and saved as ${file}.`;
  if (!scene.round.warnings.includes(warning)) await scene.report({ type: 'draft.saved', warnings: [warning] });
}

/** Nothing is cleared before it is on disk. False if the composer would not stand still for that. */
export async function clearComposer(scene: Scene, ours: string): Promise<boolean> {
  for (let attempt = 0, saved = ''; attempt < CLEARING_ATTEMPTS; attempt++) {
    const found = await scene.tab.agent('clearComposer', saved);
    if (found === null) return true;
    await keepDraft(scene, found, ours);
    saved = found;
  }
  return false;
}
