import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Control } from '../../src/contract/page/controls.ts';
import { rankControls } from '../../src/semantic/keyless/rank.ts';

const FOUND = 0.7;
const plain = { type: '', states: [], isInView: true, text: '', heading: '', landmarks: [], hints: '' };
const control = (ref: string, role: string, name: string, more: Partial<Control> = {}): Control => ({
  ...plain,
  ref,
  role,
  name,
  ...more,
});
const row = (n: number, customer: string): Control[] => [
  control(`select${n}`, 'checkbox', '', { text: `Order ${n} ${customer} Ship Delete` }),
  control(`order${n}`, 'link', `Order ${n}`, { text: customer, href: `https://shop.test/o/${n}` }),
  control(`ship${n}`, 'button', 'Ship', { text: `Order ${n} ${customer} Delete` }),
  control(`delete${n}`, 'button', 'Delete', { text: `Order ${n} ${customer} Ship` }),
];
const page = [
  control('help', 'link', 'Help', { landmarks: ['banner'], href: 'https://shop.test/help' }),
  control('cog', 'button', '', { hints: 'btn icon-gear' }),
  control('query', 'searchbox', '', { type: 'search' }),
  control('search', 'button', 'Search'),
  control('signUp', 'link', 'Sign up', { href: 'https://shop.test/new' }),
  control('signIn', 'link', 'Sign in', { href: 'https://shop.test/in' }),
  ...row(4, 'Ada Byron'),
  ...row(42, 'Grace Murray'),
  ...row(421, 'Émile Baudot'),
  control('surname', 'textbox', 'Last name'),
  control('forename', 'textbox', 'First name'),
  control('wipe', 'button', 'Delete workspace'),
  control('leave', 'button', 'Unfollow'),
  control('shut', 'button', '×'),
  control('basket', 'button', 'カートに入れる'),
  control('help2', 'link', 'Help', { landmarks: ['contentinfo'], href: 'https://shop.test/help' }),
];

test.each([
  ['the settings control', 'cog'],
  ['the search box', 'query'],
  ['the search button', 'search'],
  ['log in', 'signIn'],
  ['create an account', 'signUp'],
  ['order 42', 'order42'],
  ['ship order 42', 'ship42'],
  ["remove Grace Murray's order", 'delete42'],
  ['the checkbox for Emile', 'select421'],
  ['the second Ship button', 'ship42'],
  ['the last Ship button', 'ship421'],
  ['the last name field', 'surname'],
  ['close', 'shut'],
  ['カートに入れるボタン', 'basket'],
  ['help', 'help'],
  ['help in the footer', 'help2'],
])('"%s" is found', (query, ref) => {
  const { label, probability } = rankControls(query, page);

  expect(label).toBe(ref);
  expect(probability).toBeGreaterThanOrEqual(FOUND);
});

test.each([
  ['the Ship button', 'three rows have one'],
  ['the fifth Ship button', 'there are three'],
  ['ship order 7', 'no row has that number'],
  ['log out', 'that is not "Sign in"'],
  ['follow', 'that is not "Unfollow"'],
  ['the workspace', 'the only match deletes it'],
  ['export workspace', 'the only match deletes it'],
  ['the', 'it says nothing'],
])('"%s" is uncertain, since %s', (query) => {
  const { label, probability } = rankControls(query, page);

  expect(label === 'none' || probability < FOUND).toBe(true);
});

test('a headline that has the one word of a query is not found', () => {
  const headline = control('story', 'link', 'Search for Life', { href: 'https://news.test/life' });

  expect(rankControls('open the search', [headline]).probability).toBeLessThan(FOUND);
  expect(rankControls('search for life', [headline]).probability).toBeGreaterThanOrEqual(FOUND);
});

test('any query on any page gives one of its refs or none, with probabilities that add up to 1 at most', () => {
  const words = fc.oneof(fc.constantFrom('Save', 'the last link', 'search', '×', ''), fc.string({ unit: 'grapheme' }));
  const controls = fc
    .array(fc.record({ role: fc.constantFrom('link', 'button', 'textbox'), name: words, text: words, href: words }))
    .map((all) => all.map(({ role, name, ...more }, index) => control(`e${index}`, role, name, more)));
  fc.assert(
    fc.property(words, controls, (query, given) => {
      const { label, probability, probabilities } = rankControls(query, given);

      expect([...given.map(({ ref }) => ref), 'none']).toContain(label);
      expect(probabilities[label]).toBe(probability);
      expect(Object.values(probabilities).reduce((total, one) => total + one)).toBeLessThan(1.01);
    }),
    { seed: 1, numRuns: 200 },
  );
});
