import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { accountOf } from '../../machines/round/state.ts';
import { writeAtomically } from '../../src/base/files.ts';
import { runningRounds } from '../../src/store/accounts.ts';
import { readText } from '../../src/store/records.ts';
import type { EffectContext } from './effect-context.ts';

/** If the composer has to be cleared more often than this, somebody is typing. */
const CLEARING_ATTEMPTS = 4;
/** A shorter draft may be a person's, although a long prompt happens to contain it. */
const SHORTEST_PART_CHARS = 100;
/** Matches a draft that another round left, which ends in a sentinel. */
const ANOTHER_PROMPT = /<<<[A-Z_]+:[\w:-]+>>>\s*$/;

/** Whether a draft is part of the prompt that another of the account's rounds is typing. */
async function isBeingTyped({ services: { store }, round }: EffectContext, draft: string): Promise<boolean> {
  const others = (await runningRounds(store, accountOf(round))).filter((id) => id !== round.id);
  const prompts = await Promise.all(others.map((id) => readText(store, id, 'prompt')));
  return draft.length >= SHORTEST_PART_CHARS && prompts.some((prompt) => prompt.includes(draft));
}

/** Saves what a person has written. Drafts are the account's, so one that was begun in another tab turns up too. */
export async function keepDraft(context: EffectContext, found: string, ours = ''): Promise<void> {
  const draft = found.replace(ours, '');
  if (!draft.trim() || ours.includes(draft) || ANOTHER_PROMPT.test(draft) || (await isBeingTyped(context, draft)))
    return;
  const file = join(context.folder, 'draft.txt');
  const earlier = await readFile(file, 'utf8').catch(() => '');
  if (!earlier.includes(draft))
    await writeAtomically(file, draft.includes(earlier) ? draft : `${earlier}\n\n${draft}`, 0o600);
  const warning = `An unsent draft was in the composer. It was cleared, and saved as ${file}.`;
  if (!context.round.warnings.includes(warning)) await context.report({ type: 'draft.saved', warnings: [warning] });
}

/** Clears the composer, once its text is saved on disk. False if the text kept changing. */
export async function clearComposer(context: EffectContext, ours: string): Promise<boolean> {
  for (let attempt = 0, saved = ''; attempt < CLEARING_ATTEMPTS; attempt++) {
    const found = await context.tab.script('clearComposer', saved);
    if (found === null) return true;
    await keepDraft(context, found, ours);
    saved = found;
  }
  return false;
}
