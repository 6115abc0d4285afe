import { expect, onTestFinished, test, vi } from 'vitest';
import { providerNamed } from '../../src/providers/index.ts';
import { usualChoice } from '../../workers/round/sending/model-choice.ts';
import type { EffectContext } from '../../workers/round/effect-context.ts';
import { PromptPaster } from '../../workers/round/sending/paste.ts';

const PASTE_CHARS = 64_000;
const PROMPT = 'x'.repeat(20 * PASTE_CHARS);

/** A composer that takes this long over each paste, by a clock that the test moves. */
function composerTaking(msFor: (paste: number) => number): { typist: PromptPaster; pastes: string[] } {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const pastes: string[] = [];
  const script = async (_: string, piece: string) => void vi.setSystemTime(Date.now() + msFor(pastes.push(piece)));
  const tab = { script } as unknown as EffectContext['tab'];
  return { typist: new PromptPaster({ tab, signal: new AbortController().signal, pageMs: 30_000 }), pastes };
}

test.for([
  [7000, 18],
  [25_000, 5],
] as const)('typing stops after two minutes when a paste takes %i ms', async ([ms, count]) => {
  const { typist, pastes } = composerTaking(() => ms);

  expect(await typist.type(PROMPT)).toBe(false);
  expect(pastes).toHaveLength(count);
});

test('the two minutes are for all attempts together', async () => {
  const { typist } = composerTaking(() => 4000);

  expect([await typist.type(PROMPT), await typist.type(PROMPT)]).toEqual([true, false]);
});

test("the machine's sleep does not use up the time for typing", async () => {
  const { typist, pastes } = composerTaking((paste) => (paste === 3 ? 3_600_000 : 10));

  expect(await typist.type(PROMPT)).toBe(true);
  expect(pastes.join('')).toBe(PROMPT);
});

test("long after we moved a picker, what it shows is the person's own, unless it is the scarce effort", () => {
  const displaced = { usual: { model: 'Earlier', effort: null }, isPutBack: false, isOverdue: true };
  const provider = providerNamed('chatgpt');
  const withNoScarceEffort = { ...provider, models: { ...provider.models, scarceEffort: null } };
  const theirs = { model: 'Later', effort: null };

  expect(usualChoice({ provider: withNoScarceEffort }, displaced, theirs)).toEqual(theirs);
  expect(usualChoice({ provider }, displaced, { model: 'Later', effort: 'pro' })).toEqual(displaced.usual);
});
