import { expect, test } from 'vitest';
import { IN_USE_MS, PersonInTab } from '../../workers/round/opening/person-in-tab.ts';

const IDLE_MS = 30_000;
const site = { origins: ['https://chat.example'], isLoginPage: ({ pathname }: URL) => pathname === '/login' };
const page = (url: string, title: string, isActive = false) => ({ url, title, isActive, isViewed: false });
const chat = page('https://chat.example/', 'Chat');
const check = page('https://chat.example/', 'Just a moment...');
const inFront = { isActive: true };

/** Whether each glance leads to a look, after a round was parked on `blocked`. */
function looks(blocked: typeof chat, ...glances: [at: number, seen: typeof chat][]): boolean[] {
  const person = new PersonInTab(site);
  person.noteBlocked(0, blocked);
  return glances.map(([at, seen]) => person.mayLook(seen, at, IDLE_MS));
}

test('a human check is left alone until its title goes, even by a new worker', () => {
  expect(looks(check, [1, check], [2 * IN_USE_MS, check], [3 * IN_USE_MS, { ...chat, ...inFront }])).toEqual([
    false,
    false,
    true,
  ]);
  expect(new PersonInTab(site).mayLook(check, 0, IDLE_MS)).toBe(false);
});

test.for(['Just a Moment Lyrics', 'Attention required in meetings', 'Verify you are human: a loop'])(
  'a conversation titled %s is not taken for a check',
  (title) => expect(looks(check, [1, page('https://chat.example/c/1', title)])).toEqual([true]),
);

test('a check in another language is left alone while it is in front, though it rewrites its query', () => {
  const french = page('https://chat.example/', 'Un instant…', true);
  const rewritten = { ...french, url: 'https://chat.example/?token=1' };

  expect(looks(french, [1, rewritten], [2 * IDLE_MS, french], [3 * IDLE_MS, chat])).toEqual([false, false, true]);
});

test("a sign-in is left alone through its pages and a visit to another tab, until the site's own page is back", () => {
  const [login, code] = [page('https://chat.example/login', 'Log in', true), page('https://id.example/2fa', 'Code')];

  expect(
    looks(
      chat,
      [1, login],
      [2, { ...code, ...inFront }],
      [3, code],
      [5 * IDLE_MS, code],
      [6 * IDLE_MS, { ...chat, ...inFront }],
    ),
  ).toEqual([false, false, false, false, true]);
});

test('a page that looks the same throughout is looked at once the person leaves it, or seems to have', () => {
  const shown = { ...chat, ...inFront };

  expect(looks(chat, [1, shown], [2 * IDLE_MS, shown], [3 * IDLE_MS, chat])).toEqual([false, false, true]);
  expect(looks(shown, [IN_USE_MS, shown], [IN_USE_MS + IDLE_MS, shown])).toEqual([true, false]);
});

test('a page that nobody uses is looked at now and then, and one in the live view always', () => {
  expect(looks(chat, [1, chat], [IDLE_MS, chat], [IDLE_MS + 1, chat])).toEqual([false, true, false]);
  expect(looks(check, [1, { ...check, isViewed: true }])).toEqual([true]);
});
