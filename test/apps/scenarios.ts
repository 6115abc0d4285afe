/** One step of the mock model's reply. */
export type Step = { content: string } | { reasoning_content: string } | { pauseMs: number } | 'cut';

export interface Scenario {
  /** The word in a prompt that chooses this scenario. */
  word: string;
  steps(sentinel: string): Step[];
  /** What surf must print. Without it there is no whole answer, and the round must fail. */
  answer?: (sentinel: string) => string;
}

const FIRST_PART = [
  '## Größen und 数',
  'A **Bloom filter** never gives a *false negative*: see [the paper](https://example.com/bloom_filter?k=3&m=8).',
  '|Name|Bits|Note|\n|-|-:|:-|\n|naïve|8|`__init__`|\n|日本語|1024|fast 🚀|',
].join('\n\n');

const SECOND_PART = [
  '```python\nclass Filter:\n    def __init__(self, bits):\n        self.bits = [0] * bits  # a < b & "c"\n\n    name = "a\\tb"\n```',
  String.raw`With $k_1 = \frac{m}{n} \ln 2$ hashes, the rate of errors is:`,
  '$$\np = \\left(1 - e^{-kn/m}\\right)^k\n$$',
  '* Adding is quick.\n* Removing is impossible — by design.',
].join('\n\n');

/** Rebuilding this from a page gives other bytes: the table is unpadded, and the list and emphasis use asterisks. */
const ANSWER = `${FIRST_PART}\n\n${SECOND_PART}`;

const REASONING = 'The user asks about Bloom filters. I should draft a table first, and then check the formula.';

/** The text in pieces of a few characters, as tokens are, so that marks and the sentinel are split. */
const tokens = (text: string): string[] => text.match(/.{1,12}/gsu) ?? [];
const say = (text: string): Step[] => tokens(text).map((content) => ({ content }));
const think = (text: string): Step[] => tokens(text).map((reasoning_content) => ({ reasoning_content }));
const wholeAnswer = (sentinel: string): Step[] => say(`${ANSWER}\n\n${sentinel}`);
const rehearsal = (sentinel: string): Step[] => think(`${REASONING} I must end with this line:\n\n${sentinel}`);

/** The pauses are real time, since what they test is that surf outwaits them. */
export const scenarios = {
  'late first token': {
    word: 'late',
    steps: (sentinel) => [{ pauseMs: 65_000 }, ...wholeAnswer(sentinel)],
    answer: () => ANSWER,
  },
  plain: { word: 'plain', steps: wholeAnswer, answer: () => ANSWER },
  reasoning: {
    word: 'reasoning',
    steps: (sentinel) => [...think(REASONING), ...wholeAnswer(sentinel)],
    answer: () => ANSWER,
  },
  'stall mid-answer': {
    word: 'stall',
    steps: (sentinel) => [...say(FIRST_PART), { pauseMs: 9000 }, ...say(`\n\n${SECOND_PART}\n\n${sentinel}`)],
    answer: () => ANSWER,
  },
  'stall after the sentinel': {
    word: 'resumed',
    steps: (sentinel) => [
      ...say(`${FIRST_PART}\n\n${sentinel}`),
      { pauseMs: 9000 },
      ...say(`\n\n${SECOND_PART}\n\n${sentinel}`),
    ],
    answer: (sentinel) => `${FIRST_PART}\n\n${sentinel}\n\n${SECOND_PART}`,
  },
  'rehearsed sentinel': {
    word: 'rehearsed',
    steps: (sentinel) => [...rehearsal(sentinel), { pauseMs: 8000 }, ...wholeAnswer(sentinel)],
    answer: () => ANSWER,
  },
  'one piece': { word: 'piece', steps: (sentinel) => [{ content: `${ANSWER}\n\n${sentinel}` }], answer: () => ANSWER },
  'cut stream': { word: 'cut', steps: () => [...say(FIRST_PART), 'cut'] },
  'ends in its thoughts': { word: 'unanswered', steps: rehearsal },
} satisfies Record<string, Scenario>;

/** The scenario whose word is in the prompt, or the plain one. */
export function scenarioOf(prompt: string): Scenario {
  const words: string[] = prompt.toLowerCase().split(/\W+/);
  return Object.values<Scenario>(scenarios).find(({ word }) => words.includes(word)) ?? scenarios.plain;
}
