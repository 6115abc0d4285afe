import { expect, test } from 'vitest';
import { planRound, type AskInput } from '../../src/engine/rounds/plan.ts';
import { loadConfiguration } from '../../src/home/settings.ts';
import { defineProvider } from '../../src/providers/define.ts';
import { allProviders, providerNamed } from '../../src/providers/index.ts';
import { isSamePlace } from '../../src/providers/place.ts';

const { settings } = await loadConfiguration({ SURF_HOME: '/nonexistent' });
const plan = (asked: object) => planRound({ prompt: 'Hi', deadline: '1h', ...asked } as AskInput, settings);
const ID = '6a0097ff-e7e0-83ea-93c2-3a6b88e2a67f';

test.for([
  [{ provider: 'claude', output_image: 'a.png' }, 'unsupported', 'generated images on Claude'],
  [{ provider: 'claude', youtube: 'https://youtu.be/a' }, 'unsupported', 'YouTube'],
  [{ provider: 'gemini', temporary: true }, 'unsupported', 'temporary chat on Gemini'],
  [{ provider: 'gemini', code: true }, 'unsupported', 'generated files'],
  [{ provider: 'gemini', effort: 'xhigh' }, 'bad_usage', 'standard, extended, deep-think'],
  [{ provider: 'gemini', youtube: 'https://notyoutube.com/watch?v=a' }, 'bad_usage', 'not the address of a YouTube'],
  [{ provider: 'gemini', aspect_ratio: '1:1' }, 'bad_usage', 'goes with --output-image'],
  [{ provider: 'gemini', url: `https://claude.ai/chat/${ID}` }, 'bad_usage', 'of Gemini'],
  [{ provider: 'claude', url: 'https://claude.ai/new?q=Hi' }, 'bad_usage', 'of Claude'],
  [{ provider: 'constructor' }, 'unknown_provider', 'chatgpt, claude'],
] as const)('%j is refused before dispatch', ([asked, code, words]) => {
  expect(() => plan(asked)).toThrow(
    expect.objectContaining({ failure: expect.objectContaining({ code, message: expect.stringContaining(words) }) }),
  );
});

test.for([
  [`https://claude.ai/chat/${ID}/?x=1#end`, 'claude', `https://claude.ai/chat/${ID}`],
  [
    'https://gemini.google.com/u/1/app/0123456789abcdef?hl=de',
    'gemini',
    'https://gemini.google.com/u/1/app/0123456789abcdef',
  ],
  ['https://gemini.google.com/u/1/app', 'gemini', undefined],
])('%s says which site is meant', ([url, provider, conversation]) => {
  const planned = plan({ url });

  expect([planned.request.provider, planned.conversation?.url]).toEqual([provider, conversation]);
});

test.for([
  ['flash', ['3.8 Flash']],
  ['gemini-3.1-pro', ['3.1 Pro']],
  ['Flash Lite', ['3.5 Flash-Lite']],
  ['2.5 pro', []],
  ['gemini-3.5-flash', []],
  ['4', ['4 Argon', '4 Carbon']],
] as const)('the model %s is %j', ([name, labels]) => {
  const rows = ['3.5 Flash-Lite', '3.8 Flash', '3.1 Pro', '4 Argon', '4 Carbon'];

  expect(providerNamed('gemini').models.match(name, rows)).toEqual({ labels });
});

test('a site needs no more than a name and an address', () => {
  const site = defineProvider({ name: 'bare', title: 'Bare', newChatUrl: 'https://www.bare.example/chat' });

  expect([site.abilities, site.hasAddresses, site.conversationWithId('1')]).toEqual([[], false, null]);
  expect(['https://bare.example/chat', 'https://bare.example/other'].map((url) => site.owns(new URL(url)))).toEqual([
    true,
    false,
  ]);
  expect(isSamePlace(site, site.newChatUrl, 'https://bare.example/chat/')).toBe(true);
});

test.for(allProviders())('$name has what its abilities need', ({ abilities, tools, hasAddresses, page }) => {
  const has = {
    follow: hasAddresses,
    effort: Object.keys(page.picker.efforts).length > 0,
    search: !!tools.search,
    research: !!tools.research,
    github: !!tools.github,
  };

  expect(abilities.filter((ability) => has[ability as keyof typeof has] === false)).toEqual([]);
});

test.for([
  [
    'gemini',
    '0123456789abcdef',
    'https://gemini.google.com/u/1/app',
    'https://gemini.google.com/u/1/app/0123456789abcdef',
  ],
  ['gemini', '0123456789abcdef', 'https://example.com/u/1/app', 'https://gemini.google.com/app/0123456789abcdef'],
  [
    'gemini',
    '0123456789abcdef',
    'https://gemini.google.com/u/2/app/fedcba9876543210',
    'https://gemini.google.com/u/2/app/0123456789abcdef',
  ],
  [
    'kimi',
    'd0123456789abcdefghi',
    'https://www.kimi.ai/',
    'https://www.kimi.ai/chat/d0123456789abcdefghi?chat_enter_method=history',
  ],
] as const)("%s: the id %s in the traffic of %s keeps that page's origin and account", ([name, id, pageUrl, url]) => {
  expect(
    allProviders()
      .find((site) => site.name === name)!
      .conversationWithId(id, pageUrl),
  ).toEqual({ id, url });
});
