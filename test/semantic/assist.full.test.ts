import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import type { Tab } from '../browser/support.ts';
import { ACCOUNT, KEYS } from '../support/model-stand-in.ts';
import { filesHolding } from '../support/stored-files.ts';
import type { World } from '../support/world.ts';
import { failures, limitFor, SHOP_PAGE, SHOP_SECRETS, test } from './model-fixtures.ts';

const COMMANDS = ['read --find "the cancel button"', 'page.ask "What does it cost?"', 'console --ask --clear'];

async function withError(tab: Tab): Promise<Tab> {
  await tab.call('console');
  await tab.evaluate(`console.log('hello'), console.error('cart failed')`);
  await expect.poll(async () => (await tab.call('console', { level: 'log' })).messages).toHaveLength(2);
  return tab;
}

test.for(['jev-1.13.0', 'clef', 'local'])(
  'each command fails with a code when %s does',
  async (model, { open, models }) => {
    const tab = await withError(await open(SHOP_PAGE));
    for (const [answer, code] of failures) {
      models.answer(answer);
      for (const line of COMMANDS) {
        const result = await tab.surf(`${line} --json`, { env: { ...models.env(model), ...limitFor(answer) } });
        expect(result, line).toMatchObject({ code: 1, json: { error: { code } } });
      }
    }
    expect((await tab.call('console', { level: 'log' })).messages).toHaveLength(2);
  },
);

test('a model that only picks answers with the lines that it picks', async ({ open, models }) => {
  const tab = await withError(await open(SHOP_PAGE));
  const { ref } = await tab.call('element.ref', { selector: '#cancel' });
  const env = models.env('jev-1.13.0');
  const sent: string[] = [];
  models.answer(({ state, raw }) => {
    sent.push(raw);
    const relevant = state.passages?.filter(({ text }: any) => /euros|failed/.test(text)) ?? [];
    return { picks: { target: ref, ...Object.fromEntries(relevant.map(({ id }: any) => [id, 'relevant'])) } };
  });

  expect((await tab.surf(COMMANDS[0]!, { env })).stdout).toMatch(/^button "Cancel order"/);
  expect((await tab.surf(COMMANDS[1]!, { env })).stdout).toBe('The basic plan costs 7 euros.\n');
  expect((await tab.surf(COMMANDS[2]!, { env })).stdout).toMatch(/^\[error] cart failed.*\n$/);
  expect((await tab.surf('console --ask "Anything new?" --level log', { env })).stdout).toBe('No messages.\n');
  expect(sent).toHaveLength(3);
  expect(sent.join()).not.toMatch(SHOP_SECRETS);
});

test('of a long page, the model is shown the passage that the question is about', async ({ open, models }) => {
  const tab = await open(
    `${'<p>Nothing of note happens in this paragraph.</p>'.repeat(2000)}<h2>Refunds</h2><p>Within 31 days.`,
  );
  models.answer({ text: '31 days.' });
  const { stdout } = await tab.surf('page.ask "When are refunds given?"', { env: models.env('local') });
  expect(stdout).toBe('31 days.\n[local was shown only a part.]\n');
  expect(models.calls[0]!.state).toContain('Refunds\nWithin 31 days.');
  expect(models.calls[0]!.state.length).toBeLessThan(12_200);
});

describe("Chrome's model", () => {
  const stub = (availability: string) => `globalThis.calls = [];
    globalThis.LanguageModel = {
      availability: async () => '${availability}',
      create: async () => (calls.push('create'), {
        contextWindow: 400,
        measureContextUsage: async (text) => text.length,
        prompt: async (text) => (calls.push(text), 'From the device.'),
        destroy: () => calls.push('destroy'),
      }),
    }`;

  /** Evaluates in the world in which surf looks for the model. No test machine has the real one. */
  async function modelWorld(world: World, tab: Tab) {
    await tab.call('page.prompt');
    const cdp = await world.person.cdp();
    const { sessionId } = await cdp.call('Target.attachToTarget', { targetId: tab.targetId, flatten: true });
    let contextId: number | undefined;
    const stop = cdp.listen(({ method, params }) => {
      if (method === 'Runtime.executionContextCreated' && params.context.name === 'surf-model')
        contextId = params.context.id;
    });
    await cdp.sender(sessionId)('Runtime.enable');
    stop();
    expect(contextId).toBeDefined();
    return async (expression: string) =>
      (await cdp.sender(sessionId)('Runtime.evaluate', { expression, contextId, returnByValue: true })).result.value;
  }

  test('is preferred to the settings but not to --model, and is given what fits', async ({ open, world, models }) => {
    const tab = await open(SHOP_PAGE + '<p>More words.'.repeat(100));
    const evaluate = await modelWorld(world, tab);
    await evaluate(stub('available'));
    models.answer({ text: 'From the server.' });
    const env = models.env('local');

    const { json } = await tab.surf('page.ask "What does it cost?" --json', { env });

    expect(json).toMatchObject({ answer: 'From the device.', provider: 'chrome', partial: true });
    const [created, prompt, destroyed] = await evaluate('calls');
    expect([created, destroyed, models.calls]).toEqual(['create', 'destroy', []]);
    expect(prompt).toContain('costs 7 euros');
    expect(prompt).not.toMatch(SHOP_SECRETS);
    expect(prompt.length).toBeLessThanOrEqual(300);
    expect((await tab.surf('page.ask Cost? --model local', { env })).stdout).toBe('From the server.\n');
  });

  test.for(['downloadable', 'downloading'])('is not started while it is %s', async (state, { open, world }) => {
    const tab = await open(SHOP_PAGE);
    const evaluate = await modelWorld(world, tab);
    await evaluate(stub(state));
    await expect(tab.call('page.ask', { question: 'Cost?' })).rejects.toThrow(
      /provider_not_configured.*not been downloaded/,
    );
    expect(await evaluate('calls')).toEqual([]);
  });

  test('gives way to the chosen one if it never says whether it is available', async ({ open, world, models }) => {
    const tab = await open(SHOP_PAGE);
    await (
      await modelWorld(world, tab)
    )('globalThis.LanguageModel = { availability: () => new Promise(() => {}) }');
    models.answer({ text: 'From the server.' });
    expect((await tab.surf('page.ask Cost?', { env: models.env('local') })).stdout).toBe('From the server.\n');
  });

  test('fails with a code if it throws, and is destroyed', async ({ open, world }) => {
    const tab = await open(SHOP_PAGE);
    const evaluate = await modelWorld(world, tab);
    await evaluate(stub('available').replace("'From the device.'", "Promise.reject(new Error('Out of memory'))"));
    await expect(tab.call('page.ask', { question: 'Cost?' })).rejects.toThrow(/provider_error.*Out of memory/);
    expect((await evaluate('calls')).at(-1)).toBe('destroy');
  });

  test("is not a page's script or element of that name", async ({ open, models }) => {
    const tab = await withError(
      await open(`${SHOP_PAGE}<object id=LanguageModel></object><script>${stub('available')}</script>`),
    );
    for (const line of COMMANDS.slice(1))
      expect((await tab.surf(line, { env: models.env() })).stderr).toContain('[provider_not_configured]');
    expect([await tab.evaluate('calls'), models.calls]).toEqual([[], []]);
  });
});

test("a caller's model and keys reach its workflow, and no other caller, record or log", async ({
  ownWorld,
  web,
  models,
}) => {
  const world = await ownWorld({ cold: true });
  const env = models.env('local');
  models.answer({ text: '7 euros.' });
  await world.surf(['up'], { env });

  const run = await world.surf(['do', `go ${web.page(SHOP_PAGE)} | page.ask Cost? | console --ask`], { env });

  expect(run, run.stderr).toMatchObject({ code: 0 });
  expect(models.calls).toHaveLength(1);
  expect((await world.surf(['page.ask', 'Cost?'])).stderr).toContain('[provider_not_configured]');
  await expect.poll(() => filesHolding([ACCOUNT, ...Object.values(KEYS)], world.paths.home)).toEqual([]);
  for (const command of ['activity', 'config'])
    expect((await world.surf([command], { env })).stdout).not.toContain('stand-in-');
});

test('read --marks stars what is new since the last read', async ({ open }) => {
  const tab = await open('<button>Old</button><p>Stays.</p>');
  expect((await tab.call('read', { marks: true })).text).not.toContain('*');
  await tab.evaluate(`document.body.insertAdjacentHTML('beforeend', '<button>New</button><p>Came.</p>')`);
  const { text } = await tab.call('read', { marks: true });
  expect(text.replaceAll(/ \[e\d+]/g, '')).toBe('button "Old"\ntext "Stays."\n* button "New"\n* text "Came."');
});

test('web-ai takes its globs from --context-file, as lines or as JSON', async ({ world }) => {
  for (const name of ['a.md', 'b.md']) writeFileSync(join(world.folder, name), name);
  const listed = async (content: string | Buffer) => {
    writeFileSync(join(world.folder, 'list'), content);
    const { stdout, stderr } = await world.surf([
      'web-ai',
      'context-dry-run',
      '--prompt',
      'Hi',
      '--context-file',
      'list',
    ]);
    return stdout.match(/\w\.md/g) ?? stderr;
  };
  expect(await listed(Buffer.from('\uFEFF# Docs\r\n{a,b}.md \r\n\r\n!b.md\r\n', 'utf16le'))).toEqual(['a.md']);
  expect(await listed('{"include": ["*.md"], "exclude": "a.md"}')).toEqual(['b.md']);
  expect(await listed('# Nothing\n')).toContain('names no files');
});

test('reset --force gives the managed browser an empty profile, and keeps the old one', async ({ ownWorld, web }) => {
  const world = await ownWorld({ managed: true });
  const url = web.page('<p>Hello');
  await world.surf(['go', url]);
  await world.surf(['js', 'localStorage.login = "ada"']);
  expect(await world.surf(['reset'])).toMatchObject({ code: 2 });
  expect((await world.surf(['js', 'localStorage.login'])).stdout).toBe('ada\n');

  const { json } = await world.surf(['reset', '--force', '--json']);

  expect(existsSync(join(json.kept_in, 'Default'))).toBe(true);
  expect(await world.surf(['tab.new', url])).toMatchObject({ code: 0 });
  await world.surf(['go', url]);
  expect((await world.surf(['js', 'localStorage.length'])).stdout).toBe('0\n');
});
