import { randomUUID } from 'node:crypto';
import { SEND_TURN_MS } from '../../../machines/round/policy.ts';
import type { Problem } from '../../../machines/round/problems.ts';
import { withSentinel } from '../../../machines/round/sentinel.ts';
import type { ArmResult } from '../../../src/browser/injected/chat/types.ts';
import { chooseModel } from './model-choice.ts';
import { clearComposer } from '../drafts.ts';
import { chooseTools, modeProblem } from './modes.ts';
import { isBorrowed, movedSinceReady } from '../named-tab.ts';
import { conversationIn, pageProblem } from '../navigation.ts';
import { blocked, pollTab, type Outcome, type EffectContext } from '../effect-context.ts';
import { PromptPaster } from './paste.ts';

const TYPING_ATTEMPTS = 3;
/** An editor takes about a second over this many characters. */
const LONG_PROMPT_CHARS = 200_000;
const LATCH_MS = 60_000;
/** How long the hub lets clicks through. It ends well before the latch expires, so no click can come after that. */
const INPUT_MS = LATCH_MS / 2;

const obstacles: Record<Exclude<ArmResult, 'armed'>, Problem> = {
  text_differs: {
    code: 'prompt_not_entered',
    message:
      'The composer did not take the prompt exactly; it may be too long for the site, or the field may take only one line.',
  },
  no_send_button: {
    code: 'prompt_not_entered',
    message: 'The page offered no send button for the prompt; it may be too long for the site.',
  },
  model_differs: { code: 'model_verification_failed', message: 'The picker changed before the send.' },
  files_differ: { code: 'upload_failed', message: 'The files in the composer changed before the send.' },
  covered: { code: 'prompt_not_entered', message: 'Something on the page covers the send button.' },
};

const inUse: Problem = { code: 'prompt_not_entered', message: 'Somebody is typing in the composer.' };

const tooSlow: Problem = {
  code: 'prompt_not_entered',
  message: `The composer had not taken the whole prompt after ${SEND_TURN_MS / 1000} s. Attach the long part with --file.`,
};

/** Replaces the composer's text with the prompt. */
async function enter(context: EffectContext, paster: PromptPaster, text: string): Promise<Problem | null> {
  await context.network.record({ readsOutgoing: true });
  if (!(await clearComposer(context, text))) return inUse;
  return (await paster.type(text)) ? null : tooSlow;
}

/**
 * Types a long prompt before the send turn, so that a slow editor holds up no other round. It would then wait in the
 * composer, so this is not done in a person's tab.
 */
export async function typeAhead(context: EffectContext): Promise<Problem | null> {
  const { promptChars, sentinel } = context.round.request;
  context.isTypedAhead = promptChars > LONG_PROMPT_CHARS && !isBorrowed(context);
  if (!context.isTypedAhead) return null;
  return enter(context, new PromptPaster(context), withSentinel(await context.prompt(), sentinel));
}

/** Types the prompt, reads it back and arms the latch. Nothing is sent. */
export async function compose(context: EffectContext): Promise<Outcome> {
  const { tab, round, pageMs } = context;
  const { sentinel } = round.request;
  const text = withSentinel(await context.prompt(), sentinel);
  const latchId = randomUUID();
  let problem = obstacles.text_differs;
  const movedProblem = await movedSinceReady(context);
  if (movedProblem) return { type: 'blocked', problem: movedProblem };
  if (context.isTypedAhead && (await tab.script('look')).turn)
    throw new Error('Somebody has sent the prompt while it waited, so the round looks for its message.');
  context.unblockSends ??= await tab.guardNewDocuments(LATCH_MS);
  const chosen = await chooseModel(context);
  if ('problem' in chosen) return { type: 'blocked', ...chosen };
  const expected = { pickerLabel: chosen.selection?.label ?? null, files: context.attached ?? [] };

  const armingMs = Math.min(pageMs / 3, INPUT_MS / 2);
  const paster = new PromptPaster(context);
  // A draft that is restored late, or a composer that is reset, spoils an attempt.
  for (let attempt = 0; attempt < TYPING_ATTEMPTS && problem === obstacles.text_differs; attempt++) {
    const isTyped = attempt === 0 && context.isTypedAhead;
    const hindrance = (isTyped ? null : await enter(context, paster, text)) ?? (await chooseTools(context));
    if (hindrance) return { type: 'blocked', problem: hindrance };

    await context.network.arm(latchId, INPUT_MS);
    const outcome = await pollTab(context, armingMs, async (): Promise<Outcome | false | undefined> => {
      const arming = await tab.script('arm', latchId, LATCH_MS, expected);
      const snapshot = await tab.script('look');
      const moved = conversationIn(context, snapshot)?.id !== round.conversation?.id;
      const obstacle = pageProblem(context, snapshot) ?? (arming === 'armed' ? modeProblem(context, snapshot) : null);
      if (obstacle) return { type: 'blocked', problem: obstacle };
      if (moved) return blocked('conversation_mismatch', `The tab was moved to ${snapshot.url}.`);
      const selection = chosen.selection ?? { model: null, effort: null, label: snapshot.pickerLabel };
      if (arming === 'armed') return { type: 'latch.armed', latchId, selection, fallback: snapshot.fallback };
      problem = obstacles[arming];
      return problem === obstacles.text_differs ? false : undefined;
    });
    if (outcome) return outcome;
  }
  return { type: 'blocked', problem };
}
