import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { Problem } from '../../machines/round/problems.ts';
import { nonceOf, withSentinel } from '../../machines/round/sentinel.ts';
import type { Arming } from '../../src/browser/page/types.ts';
import { writeWhole } from '../../src/home/files.ts';
import { conversationIn, obstacleIn } from './navigation.ts';
import { until, type Outcome, type Scene } from './scene.ts';

/** Sites turn a single paste of more than 10,000 characters (once 5,000) into an attachment. */
const PASTES = /[^]{1,4000}/gu;
const TYPING_ATTEMPTS = 3;
const LATCH_MS = 60_000;
/** The hub stops letting clicks through well before the latch lapses. */
const INPUT_MS = LATCH_MS / 2;

const obstacles: Record<Exclude<Arming, 'armed'>, Problem> = {
  text_differs: {
    code: 'prompt_not_entered',
    message: 'The composer did not take the prompt exactly; it may be too long for the site.',
  },
  no_send_button: {
    code: 'prompt_not_entered',
    message: 'The page offered no send button for the prompt; it may be too long for the site.',
  },
  covered: { code: 'prompt_not_entered', message: 'Something on the page covers the send button.' },
};

/** Drafts are the account's, so one that a person began elsewhere turns up here. */
async function keepDraft({ folder }: Scene, found: string, ours: string): Promise<string[]> {
  const draft = found.replace(ours, '');
  if (!draft.trim() || ours.includes(draft) || draft.includes('<<<WEBGPT_DONE:')) return [];
  const file = join(folder, 'draft.txt');
  await writeWhole(file, draft, 0o600);
  return [`An unsent draft was in the composer. It was cleared, and saved as ${file}.`];
}

/** Types the prompt, reads it back and arms the latch. Nothing is sent. */
export async function compose(scene: Scene): Promise<Outcome> {
  const { tab, provider, round, signal, pageMs } = scene;
  const { sentinel } = round.request;
  const text = withSentinel(await scene.prompt(), sentinel);
  const latchId = randomUUID();
  const warnings: string[] = [];
  let problem = obstacles.text_differs;
  scene.unguard ??= await tab.guardNewDocuments(LATCH_MS);

  // A draft that is restored late, or a composer that is reset, spoils an attempt.
  for (let attempt = 0; attempt < TYPING_ATTEMPTS && problem === obstacles.text_differs; attempt++) {
    warnings.push(...(await keepDraft(scene, await tab.agent('clearComposer'), text)));
    for (const [piece] of text.matchAll(PASTES)) {
      signal.throwIfAborted();
      await tab.agent('type', piece);
    }

    const filter = { nonce: nonceOf(sentinel), ignoredPaths: provider.wire.ignoredPaths };
    await tab.hub.ask('Surf.record', { latchId, filter, inputMs: INPUT_MS });
    const outcome = await until(
      scene,
      Math.min(pageMs / 3, INPUT_MS / 2),
      async (): Promise<Outcome | false | undefined> => {
        const arming = await tab.agent('arm', latchId, LATCH_MS);
        const look = await tab.agent('look');
        const moved = conversationIn(scene, look)?.id !== round.conversation?.id;
        const obstacle = obstacleIn(scene, look);
        if (obstacle) return { type: 'blocked', problem: obstacle };
        if (moved)
          return {
            type: 'blocked',
            problem: { code: 'conversation_mismatch', message: `The tab was moved to ${look.url}.` },
          };
        if (arming === 'armed') return { type: 'latch.armed', latchId, warnings };
        problem = obstacles[arming];
        return problem === obstacles.text_differs ? false : undefined;
      },
    );
    if (outcome) return outcome;
  }
  return { type: 'blocked', problem };
}
