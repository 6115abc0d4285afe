import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { MAX_NESTING, MAX_WRITTEN_STEPS } from '../../machines/workflow/limits.ts';
import { failureOf } from '../../src/base/errors.ts';
import { compatCommandNamed } from '../../src/compat/index.ts';
import { bindArguments } from '../../src/workflows/arguments.ts';
import { stepCommandNamed, stepCommandNames } from '../../src/workflows/step-commands.ts';
import { compile } from '../../src/workflows/compile.ts';
import { parseInline } from '../../src/workflows/inline.ts';
import { library } from '../../src/workflows/library.ts';
import { parseAndPrepareRun } from '../../src/workflows/index.ts';
import { jsonSchema } from '../../src/workflows/schema.ts';
import { parseSource, readSource, type Source } from '../../src/workflows/source.ts';
import { BUILT_IN, compiled, js, nowhere } from './model.ts';

const seeded = { seed: Number(process.env.SEED ?? 1), numRuns: 300 };
const folder = mkdtempSync(join(tmpdir(), 'surf-flows-'));
const here = { ...nowhere, folder, home: join(folder, 'home') };
afterAll(() => rmSync(folder, { recursive: true }));

function saved(name: string, content: string | Buffer): string {
  mkdirSync(join(folder, name, '..'), { recursive: true });
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

function refusal(read: () => Source) {
  try {
    compile(read(), 'flow', here);
  } catch (error) {
    return failureOf(error);
  }
  return undefined;
}

/** What is said of a text, and what should be: `▸` marks the flaw's place, and `words` are part of the message or hint. */
function verdicts([marked = '', words = '']: string[], read: (text: string) => Source) {
  const lines = marked.slice(0, marked.indexOf('▸')).split('\n');
  const { code, details, message, hint } = refusal(() => read(marked.replace('▸', ''))) ?? {};
  const place = { line: lines.length, column: lines.at(-1)!.length + 1 };
  return {
    said: { code, details, text: `${message} ${hint}` },
    wanted: { code: 'bad_workflow', details: place, text: expect.stringContaining(words) },
  };
}

test.for([
  ['{"steps": [\n  {"tool": "js"}\n  ▸{"tool": "js"}]}', 'comma is missing'],
  ['{"steps": [▸...]}', 'is not JSON'],
  ['{▸“steps”: []}', 'straight double quotes'],
  ['{\n  ▸"stpes": []}', 'Did you mean "steps"?'],
  ['{▸"steps": []}', 'at least one step'],
  ['▸[{"tool": "js"}]', 'expected an object'],
  ['{"steps": [{▸"tool": "clcik"}]}', 'Did you mean "click"?'],
  ['{"steps": [▸{"tol": "click"}]}', 'Did you mean "tool"?'],
  ['{"steps": [{"tool": "click", "args": {▸"selecter": "a"}}]}', 'Did you mean "selector"?'],
  ['{"steps": [{"tool": "click", "args": {▸"button": "up"}}]}', 'left, middle, right'],
  ['{"steps": [▸{"tool": "go"}]}', 'needs "url"'],
  ['{"steps": [{▸"tool": "down"}]}', 'cannot be a step'],
  ['{"steps": [{▸"tool": "stop"}]}', 'cannot be a step'],
  ['{"steps": [{"tool": "webgpt.submit", "args": {▸"verify-cmd": "make"}}]}', 'runs no shell'],
  ['{"steps": [{"tool": "webgpt.submit", "args": {▸"repo": "."}}]}', 'runs no shell'],
  ['{"args": {"newpassword": {}}, "steps": [{"tool": "ask", "args": {▸"prompt": "%{newpassword}"}}]}', 'is a secret'],
  ['{"args": {"privateKey": {}}, "steps": [{"tool": "ask", "args": {▸"prompt": "%{privateKey}"}}]}', 'is a secret'],
  ['{"args": {"email": {}}, "steps": [{"tool": "go", "args": {▸"url": "%{emial}"}}]}', 'Did you mean "email"?'],
  ['{"args": {"a": {▸"requierd": true}}, "steps": [{"sleep": 1}]}', 'Did you mean "required"?'],
  ['{"steps": [{"each": [1], "steps": [{"sleep": 1}]}, {▸"fail": "%{item}"}]}', 'Nothing is named "item"'],
  ['{"steps": [{"parallel": [{"set": {"a": 1}}, {▸"fail": "%{a}"}]}]}', 'Nothing is named "a"'],
  ['{"steps": [{"tool": "click", ▸"retry": 2}]}', '"repeatable": true'],
  ['{"steps": [{▸"repeat": -1, "steps": [{"sleep": 1}]}]}', '"repeat" is wrong'],
  ['{"steps": [{▸"sleep": "soon"}]}', 'a time such as'],
  ['{"args": {"n": {}}, "steps": [{▸"if": "%{n} > 3", "sleep": 1}]}', 'above or below'],
  ['{"steps": [{"if": {"value": 1, ▸"matches": "("}, "sleep": 1}]}', 'regular expression'],
  ['{"args": {"password": {}}, "steps": [{"tool": "ask", "args": {▸"prompt": "%{password}"}}]}', 'is a secret'],
  ['{"steps": [{▸"workflow": "pannel"}]}', 'Did you mean "panel"?'],
  ['{"steps": [▸{"workflow": "panel"}]}', 'needs "prompt"'],
  ['{"steps": [{"tool": "back", "args": {}, ▸"tool": "forward"}]}', 'is here twice'],
  ['{"steps": [{▸"__proto__": {"tool": "back"}}]}', 'Nothing can be named'],
  ['{"steps": [{"yield": ▸12345678901234567890}]}', 'in quotes'],
  ['{"semantic": {"version": 1}, ▸"steps": []}', 'at least one step'],
])('JSON %s is refused: %s', (row) => {
  const { said, wanted } = verdicts(row, (text) => parseSource('flow.json', text));
  expect(said).toMatchObject(wanted);
});

test.for([
  ['steps:\n  - tool: go\n    args:\n      ▸ulr: a\n', 'Did you mean "url"?'],
  ['steps:\n  - tool: go\n    args:\n      url: ▸%{a}\n', 'in quotes'],
  ['steps:\n  - sleep: 1\n▸steps: []\n', 'unique'],
  ['▸steps: &all\n  - repeat: 1\n    steps: *all\n', 'circular'],
  ['steps:\n  - yield: ▸007\n', 'would be read as 7'],
  ['steps:\n  - yield: ▸+4412\n', 'in quotes'],
  ['steps:\n  - yield: ▸.inf\n', 'in quotes'],
  ['steps:\n  - yield: ▸!important\n', 'begins with !'],
  ['steps:\n  - set: { ▸__proto__: 1 }\n', 'Nothing can be named'],
  ['args:\n  pay: { type: boolean, ▸default: no }\nsteps: [sleep: 1]\n', 'true or false'],
  [
    `▸a0: &a0 { x: 1 }\n${Array.from({ length: 20 }, (_, n) => `a${n + 1}: &a${n + 1} { <<: [*a${n}, *a${n}] }\n`).join('')}`,
    'alias count',
  ],
])('YAML %j is refused: %s', (row) => {
  const { said, wanted } = verdicts(row, (text) => parseSource('flow.yaml', text));
  expect(said).toMatchObject(wanted);
});

test.for([
  ['go a | ▸clik e5', 'Did you mean "click"?'],
  ['go a\nclick ▸--selecter b', 'Did you mean "--selector"?'],
  ['go ▸"a | click e5', 'not closed'],
  ['go a ▸click e5', '| between steps'],
  ['click ▸--selector', 'needs a value'],
  ['click e5 ▸--button up', 'left, middle, right'],
])('the pipe %j is refused: %s', (row) => {
  const { said, wanted } = verdicts(row, parseInline);
  expect(said).toMatchObject(wanted);
});

test('a pipe takes the words of the command line', () => {
  const text = `# a comment\ngo "https://a.test/?q=x|y" --no-diff | js 'a || "b"' --as v\nclick #id --dbl --tab-id=7 | tab list | sleep 5m`;

  expect(parseInline(text).value).toEqual({
    steps: [
      { tool: 'go', args: { url: 'https://a.test/?q=x|y', diff: false } },
      { tool: 'js', args: { code: 'a || "b"' }, as: 'v' },
      { tool: 'click', args: { target: '#id', dbl: true, tab_id: '7' } },
      { tool: 'tab.list', args: {} },
      { sleep: '5m' },
    ],
  });
  const property = fc.property(fc.string({ unit: 'binary', minLength: 1 }), (code) => {
    const { value } = parseInline(`js "${code.replaceAll(/["\\]/g, '\\$&')}" | back`);
    expect(value).toEqual({ steps: [js(code), { tool: 'back', args: {} }] });
  });
  expect(() => fc.assert(property, seeded)).not.toThrow();
});

test('a schedule has no random times', async () => {
  const prepared = (cron: string) => parseAndPrepareRun('do', { workflow: 'sleep 1', cron }, { home: folder });

  await expect(prepared('H 9 * * *')).rejects.toThrow('a random time');
  for (const cron of ['0 9 * * THU', '@hourly', '@monthly']) await expect(prepared(cron)).resolves.toBeDefined();
});

test('limits are stated, and a workflow cannot call itself', () => {
  const nested = (depth: number): object => (depth === 1 ? { sleep: 1 } : { repeat: 1, steps: [nested(depth - 1)] });
  const of = (steps: object[]) => refusal(() => parseSource('flow.json', JSON.stringify({ steps })))?.message;
  saved('pong.json', '{"steps": [{"workflow": "./ping.json"}]}');

  expect(of([nested(MAX_NESTING)])).toBeUndefined();
  expect(of([nested(MAX_NESTING + 1)])).toContain(`more than ${MAX_NESTING} deep`);
  expect(of(Array.from({ length: MAX_WRITTEN_STEPS + 1 }, () => ({ sleep: 1 })))).toContain(
    `at most ${MAX_WRITTEN_STEPS} steps`,
  );
  expect(refusal(() => parseSource('flow.json', '['.repeat(100_000)))?.code).toBe('bad_workflow');
  expect(refusal(() => readSource('/dev/zero'))?.message).toContain('limit of 4 MB');
  expect(refusal(() => readSource(saved('ping.json', '{"steps": [{"workflow": "./pong.json"}]}')))?.message).toContain(
    'call itself',
  );
});

const builtIns = readdirSync(BUILT_IN).filter((name) => name.endsWith('.yaml'));
const sample = parse(readFileSync(join(BUILT_IN, 'review-loop.yaml'), 'utf8'));

test('JSON and YAML give the same program, however they were saved', () => {
  const programs = Object.entries({
    json: `// é\n${JSON.stringify(sample, null, 2)}`,
    yaml: stringify(sample),
  }).flatMap(([kind, text]) =>
    [text, `\uFEFF${text.replaceAll('\n', '\r\n')}`, Buffer.from(`\uFEFF${text}`, 'utf16le')].map(
      (content) => compile(readSource(saved(`same.${kind}`, content)), 'flow', here).program,
    ),
  );

  for (const program of programs) expect(program).toEqual(compiled(sample));
});

test('a damaged file is run or refused with a place in it, and never crashes the reader', () => {
  const texts = { 'a.json': JSON.stringify(sample, null, 1), 'a.yaml': stringify(sample) };
  const edit = fc.tuple(
    fc.nat(),
    fc.nat(30),
    fc.constantFrom('', '"', '{', ']', ':', '\n', '%{', 'null', '- ', '*a', '__proto__'),
  );
  const property = fc.property(fc.constantFrom(...Object.entries(texts)), edit, ([name, text], [at, cut, added]) => {
    const start = at % text.length;
    const found = refusal(() => parseSource(name, text.slice(0, start) + added + text.slice(start + cut)));
    if (found)
      expect(found).toMatchObject({
        code: 'bad_workflow',
        details: { line: expect.any(Number) },
        hint: expect.stringMatching(/./),
      });
  });
  expect(() => fc.assert(property, seeded)).not.toThrow();
});

test('the published schema takes each built-in workflow, and not a misspelt one', () => {
  const isValid = new Ajv({ strict: false }).compile(jsonSchema());

  expect(builtIns).toHaveLength(5);
  for (const name of builtIns) expect(isValid(readSource(join(BUILT_IN, name)).value), name).toBe(true);
  expect(isValid({ steps: [{ repeat: 2, steps: [{ tool: 'js', arsg: {} }] }] })).toBe(false);
});

test("a project's workflow, once trusted, hides the user's, which hides a built-in one", () => {
  const scopeOf = () => library['workflow.info']({ workflow: 'summarize' }, here).scope;
  const scopes = [scopeOf()];
  for (const shelf of ['home/workflows', '.surf/workflows']) {
    saved(`${shelf}/summarize.json`, '{"steps": [{"sleep": 1}]}');
    scopes.push(scopeOf());
  }
  library['workflow.trust']({ name: 'summarize', revoke: false }, here);
  scopes.push(scopeOf());
  saved('.surf/workflows/broken.json', '{');

  expect(scopes).toEqual(['built-in', 'user', 'user', 'project']);
  expect(library['workflow.list']({}, here).workflows.filter(({ flaw }) => flaw)).toMatchObject([{ name: 'broken' }]);
});

const stepsOf = async (workflow: string) =>
  (await parseAndPrepareRun('do', { workflow, folder, dry_run: true }, here)).rehearsal.steps.join();

test.for(['screenshot', 'read | page.text', 'sleep 1', 'mine.yaml', 'mine'])(
  'an untrusted workflow does not take the place of: surf do %j',
  async (name) => {
    saved('home/workflows/mine.yaml', 'steps: [{ fail: Mine }]');
    const usual = await stepsOf(name);
    const file = saved(`.surf/workflows/${name}.json`, '{"steps": [{"fail": "Replaced"}]}');

    expect(await stepsOf(name)).toBe(usual);
    library['workflow.trust']({ name, revoke: false }, here);
    expect(await stepsOf(name)).toContain('Replaced');
    rmSync(file);
  },
);

test('trust ends when a file that the workflow calls changes', async () => {
  saved('helper.yaml', 'steps: [{ fail: First }]');
  saved('home/workflows/panel.yaml', 'steps: [{ fail: Mine }]');
  saved('.surf/workflows/panel.yaml', 'steps: [{ workflow: ../../helper.yaml }]');
  library['workflow.trust']({ name: 'panel', revoke: false }, here);
  expect(await stepsOf('panel')).toContain('First');

  saved('helper.yaml', 'steps: [{ fail: Second }]');

  await expect(stepsOf('panel')).rejects.toMatchObject({ failure: { code: 'not_trusted' } });
  library['workflow.trust']({ name: 'panel', revoke: true }, here);
  expect(await stepsOf('panel')).toContain('Mine');
  await expect(stepsOf('workflow trust panel')).rejects.toThrow('cannot be a step');
  rmSync(join(folder, '.surf/workflows/panel.yaml'));
});

test('arguments take their types, and a secret is replaced by a stand-in', () => {
  const declared = {
    n: { default: 1 },
    on: { default: false },
    urls: { type: 'list' },
    zip: {},
    apiKey: { required: true },
  } as const;
  const bind = (...arg: string[]) => bindArguments(declared, { arg }, { folder }, '');

  const { args, secrets } = bind('n=5', 'on', 'urls=a,b', 'urls=["c"]', 'zip=01234', 'api-key=k=v');

  expect(args).toEqual({ n: 5, on: true, urls: ['a,b', 'c'], zip: '01234', apiKey: Object.keys(secrets)[0] });
  expect(Object.values(secrets)).toEqual(['k=v']);
  expect(() => bind()).toThrow('needs --apiKey');
  expect(() => bind('apiKey=k', 'n=five')).toThrow('takes a number');
  expect(() => bind('apiKey=k', 'zap=1')).toThrow('no flag or argument "zap"');
});

test('every command that is suggested can be a step', () => {
  expect(stepCommandNames().filter((name) => !stepCommandNamed(name))).toEqual([]);
});

const ops = {
  again: { effect: 'read', steps: [{ tool: 'use', args: { playbook: 'loop', op: 'again' } }] },
  save: { effect: 'write', args: { count: { type: 'number', required: true } }, steps: [js('%{count}')] },
};

test.for([
  ['use loop again', 'would use itself'],
  ['use lop save', 'Did you mean "loop"?'],
  ['use loop svae', 'Did you mean "save"?'],
  ['use loop save --count 1', '--write'],
  ['use loop save --write', 'needs "count"'],
  ['use loop save --write --cuont 1', 'Did you mean "count"?'],
  ['watch', 'may never end'],
])('%s is refused before any step runs', ([pipe, words]) => {
  saved('.surf/playbooks/loop/playbook.json', JSON.stringify({ ops }));
  const { message, hint } = refusal(() => parseInline(pipe!)) ?? {};

  expect(`${message} ${hint}`).toContain(words);
});

test('no step that waits for a round or an operation is left to the command line', () => {
  saved('.surf/playbooks/loop/playbook.json', JSON.stringify({ ops }));
  const pipe =
    'use loop save --count 2 --write | oracle ask Hi | kimi.submit --input a --output b | web-ai query --prompt Hi';
  const { nodes } = compile(parseInline(pipe), 'flow', here).program;

  expect(nodes.flatMap((node) => ('route' in node ? node.route : []))).toEqual(['page', 'round', 'round', 'round']);
  expect(nodes).toContainEqual(expect.objectContaining({ kind: 'call', args: { count: 2 } }));
});

test('any pipe or condition is taken or refused with a place in it', () => {
  const words =
    'js click use page read sleep wait go ask --as --write --x= -s | \n " \' \\ # %{ } %{a} %%{ 1 constructor __proto__ --constructor';
  const pipe = fc.array(fc.constantFrom(...words.split(' '), ' '), { maxLength: 8 }).map((some) => some.join(' '));
  const { condition } = fc.letrec((tie) => ({
    condition: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('%{_index}', '(', 'js', '', 1, null, true),
      fc.array(tie('condition'), { maxLength: 2 }),
      fc.dictionary(
        fc.constantFrom('value', 'equals', 'matches', 'above', 'not', 'all', 'any', 'tool', 'args'),
        tie('condition'),
        { maxKeys: 2 },
      ),
    ),
  }));
  const property = fc.property(pipe, condition, (text, given) => {
    const file = JSON.stringify({ steps: [{ repeat: 1, steps: [{ if: given, sleep: 1 }] }] });
    for (const found of [refusal(() => parseInline(text)), refusal(() => parseSource('a.json', file))])
      if (found) expect(found).toMatchObject({ code: 'bad_workflow', details: { line: expect.any(Number) } });
  });
  expect(() => fc.assert(property, seeded)).not.toThrow();
});

test('a playbook is the same however it was saved', () => {
  const playbook = { description: 'Café', ops: { save: ops.save } };
  const views = Object.entries({ json: JSON.stringify(playbook, null, 2), yaml: stringify(playbook) }).flatMap(
    ([kind, text]) =>
      [text, `\uFEFF${text.replaceAll('\n', '\r\n')}`, Buffer.from(`\uFEFF${text}`, 'utf16le')].map((content) => {
        saved(`.surf/playbooks/${kind}/playbook.${kind}`, content);
        const { description, ops: read } = library['playbook.show']({ playbook: kind }, here);
        return { description, read };
      }),
  );

  for (const view of views) expect(view).toEqual({ ...views[0], description: 'Café' });
});

test('each compat command that is a round as a step can queue and collect apart', () => {
  const rounds = stepCommandNames()
    .map((name) => stepCommandNamed(name)!)
    .filter(({ name, route }) => route === 'round' && name !== 'ask' && name !== 'follow');

  expect(rounds.map(({ name }) => name)).toContain('webgpt.submit');
  expect(rounds.filter(({ name }) => !compatCommandNamed(name)?.phases)).toEqual([]);
});

test('inline JSON is not taken for a path', async () => {
  const workflow = JSON.stringify({ steps: [{ tool: 'go', args: { url: 'https://a.test/b.json' } }] });
  const { rehearsal } = await parseAndPrepareRun('do', { workflow, folder }, { home: here.home });
  expect(rehearsal.steps).toEqual([expect.stringContaining('go https://a.test/b.json')]);
});

test('an argument that only a sub-workflow declares secret is one from the start', () => {
  const steps = [{ tool: 'type', args: { text: '%{code}', selector: '#a' } }];
  saved('inner.json', JSON.stringify({ args: { code: { secret: true } }, steps }));
  const calling = (name: string, from: string, to: string) =>
    JSON.stringify({ args: { [from]: {}, site: {} }, steps: [{ workflow: name, args: { [to]: `%{${from}}` } }] });
  saved('middle.json', calling('inner.json', 'key', 'code'));

  const { definition } = compile(readSource(saved('outer.json', calling('middle.json', 'word', 'key'))), 'outer', here);

  const { args, secrets } = bindArguments(definition.args!, { arg: ['word=sesame', 'site=a'] }, here, '');
  expect([args.site, Object.values(secrets)]).toEqual(['a', ['sesame']]);
  const leaking = JSON.parse(calling('middle.json', 'word', 'key'));
  leaking.steps.unshift({ tool: 'ask', args: { prompt: '%{word}' } });
  expect(() => compile(readSource(saved('leak.json', JSON.stringify(leaking))), 'leak', here)).toThrow('is a secret');
});
