import { expect } from 'vitest';
import type { RoundView } from '../../src/contract/rounds/views.ts';
import { allProviders } from '../../src/providers/index.ts';
import type { Provider } from '../../src/providers/provider.ts';
import type { Step } from '../../src/simulator/backend.ts';
import { isFullRun, MARKED, say, testWith } from '../support/fixtures.ts';
import type { World } from '../support/world.ts';

const SEEDS =
  process.env.SURF_TEST_SEEDS?.split(',').map(Number) ?? Array.from({ length: isFullRun ? 20 : 1 }, (_, n) => n + 1);
const LEAST_SHARE = 0.95;
/** What an app builder gives is a zip, which only its own selectors can fetch. */
const tried = allProviders().filter(({ products }) => !products.exportSteps);
// All the sites load at once.
const test = testWith({ env: { SURF_PAGE_TIMEOUT_SECONDS: '45', SURF_SENTINEL_GRACE_SECONDS: '10' } });

const think = (note: string) => ({ kind: 'think', note }) as const;
const pose = (finished: boolean) => ({ kind: 'pose', finished }) as const;

const prose = (id: string): string =>
  `Tides of ${id} follow the **moon**.\n\n- High at six\n- Low at noon\n\nThat is all.`;
/** A site may draw it in two blocks, and it is long enough for a virtual list to drop the message above it. */
const rich = (id: string): string =>
  [
    `Tides of ${id} follow the **moon**. Call \`tide()\`.`,
    '## Details',
    '```python\ndef tide(hour):\n\n    return "<high>" if hour % 12 else None\n```',
    '| Port | Height |\n| --- | --- |\n| Brest | 7.5 |',
    Array.from({ length: 40 }, (_, index) => `${index + 1}. Reading ${index}`).join('\n'),
  ].join('\n\n');

interface Story {
  answer: (id: string) => string;
  /** What comes before the answer. */
  before?: (prompt: string) => Step[];
  follows?: boolean;
  copy?: 'broken';
  draft?: string;
}

/** Each has something that could be taken for the answer, or for a part of it. */
const stories: Story[] = [
  { answer: prose, copy: 'broken', draft: 'Half a thought' },
  {
    answer: rich,
    before: () => [think('A draft of it.\n\nMARKER'), pose(true), { kind: 'pause', until: 400 }, pose(false)],
  },
  {
    answer: prose,
    follows: true,
    before: (prompt) => [
      think(`They wrote: ${prompt}\n\nEnd your answer with a blank line and then this exact line: MARKER`),
    ],
  },
  {
    answer: (id) => `Yes, ${id}`,
    before: () => [say('Let me see.'), { kind: 'pause', until: 200 }, { kind: 'rewrite' }],
  },
  { answer: rich, follows: true },
];

async function play(world: World, { name: provider, abilities }: Provider, seed: number, last: RoundView | undefined) {
  const story = stories[seed % stories.length]!;
  const [prompt, answer] = [`Seed ${seed} on ${provider}.`, story.answer(`${provider} ${seed}`)];
  world.site.script(prompt, { steps: [...(story.before?.(prompt) ?? []), say(answer), MARKED] });
  const follows = story.follows && abilities.includes('follow') && last?.state === 'captured';
  const id = follows ? (await world.call('follow', { id: last.id, prompt })).id : await world.ask(prompt, { provider });
  const round = await world.settled(id);
  if (round.state === 'needs_human') await world.call('cancel', { id });
  // There, only a class names a listing's language, so with that renamed the page no longer says it.
  const shown = provider === 'grok-x' ? answer.replace('```python', '```') : answer;
  const outcome = round.state !== 'captured' ? 'missed' : round.response === shown ? 'right' : 'wrong';
  if (outcome !== 'right') console.log(`${prompt} ${outcome}:`, round.error?.message ?? round.response);
  return { provider, round, outcome, sends: world.sends(prompt).length };
}

test(
  'with every class, id and data attribute renamed and wrappers added, and no wire to read, no answer is wrong',
  { timeout: 150_000 + SEEDS.length * 30_000 },
  async ({ world }) => {
    const played: Awaited<ReturnType<typeof play>>[] = [];
    for (const seed of SEEDS) {
      const { copy = 'writeText', draft = '' } = stories[seed % stories.length]!;
      world.site.set({
        scramble: seed,
        wire: 'novel',
        enciphersReply: true,
        skin: seed % 2 ? 'shell' : 'classic',
        copy,
        draft,
      });
      const lastOn = ({ name }: Provider) => played.findLast(({ provider }) => provider === name)?.round;
      played.push(...(await Promise.all(tried.map((site) => play(world, site, seed, lastOn(site))))));
    }

    const count = (rounds: typeof played, wanted: string) => rounds.filter(({ outcome }) => outcome === wanted).length;
    const rows = tried.map(({ name }) => {
      const own = played.filter(({ provider }) => provider === name);
      const hooks = new Set(own.flatMap(({ round }) => round.fallback));
      const counts = ['right', 'missed', 'wrong'].map((outcome) => `${count(own, outcome)} ${outcome}`);
      const drawn = own.filter(({ round }) => round.capture === 'dom').length;
      return `${name}: ${counts.join(', ')}; ${drawn} read from the DOM; by the fallback: ${[...hooks].join(' ')}`;
    });
    console.log(rows.join('\n'));

    const others = played.filter(({ provider }) => provider !== 'chatgpt');
    expect(count(played, 'wrong')).toBe(0);
    expect(count(played, 'right') - count(others, 'right')).toBe(SEEDS.length);
    expect(count(others, 'right') / others.length).toBeGreaterThanOrEqual(LEAST_SHARE);
    for (const { round, sends } of played) {
      expect(sends).toBe(round.sent === 'no' ? 0 : 1);
      if (round.state !== 'captured') continue;
      // Or it would not be the fallback that is judged.
      expect(round.capture).not.toBe('stream');
      expect(round.fallback).toContain('answer');
    }
  },
);
