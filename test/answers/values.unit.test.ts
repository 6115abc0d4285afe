import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { inFence } from '../../src/base/answers/fences.ts';
import { findValue } from '../../src/base/answers/find.ts';
import { compileSchema, unwrapSchema } from '../../src/base/answers/schema.ts';
import { valueOf } from '../../src/base/answers/value.ts';

const city = {
  type: 'object',
  properties: { name: { type: 'string' }, people: { type: 'integer' } },
  required: ['name'],
};
const OSLO = '{"name": "Oslo", "people": 700000}';
const oslo = JSON.parse(OSLO);
const json = (text: string) => inFence(text, 'json');

/** The value that is taken, or the reason why none is. */
function take(answer: string, want: object | 'json' | 'code' = city, block?: number) {
  const modes = typeof want === 'string' ? { extract: want } : { schema: JSON.stringify(unwrapSchema(want)) };
  const found = findValue(answer, modes, block);
  return 'flaw' in found ? found.flaw : { ...valueOf(answer, found.excerpt), warnings: found.warnings };
}

describe('JSON in an answer', () => {
  test.each(
    Object.entries({
      'by itself': OSLO,
      'between prose': `Sure! Here it is [1]:\n\n${json(OSLO)}\n\nLet me know {if} you need [more](https://a.example).`,
      'in a fence with no language': inFence(OSLO, ''),
      'in a fence that is not closed': `\`\`\`JSON\n${OSLO}`,
      'in a fence on one line': `\`\`\`json ${OSLO} \`\`\``,
      'in a sentence': `The result is ${OSLO}, as of 2024 [1][2].`,
      'after a quotation with a gap': `"It is […] large", so {...} becomes ${OSLO}.`,
      'in a list': `1. The city:\n   \`\`\`json\n   ${OSLO}\n   \`\`\`\n2. Done.`,
      'in a nested fence': `\`\`\`markdown\n# City\n\n${json(OSLO)}\n\`\`\``,
      'after the schema': `For this schema:\n${json(JSON.stringify(city))}\nthe value is:\n${json(OSLO)}`,
      'twice, spelt differently': `${json(OSLO)}\nOr:\n${json('{"people":700000,"name":"Oslo"}')}`,
      'after a draft that does not match': `${json('{"name": 5}')}\nSorry:\n${json(OSLO)}`,
      'beside code': `${json(OSLO)}\n${inFence('const x = {"name": "Bergen"};', 'js')}\nUse \`row["name"]\`.`,
      'beside a remark': `${json(OSLO)}\nI left out \`{"area": …}\`, and [0, 1] is the range.\n\n[1]\n`,
      'with citation marks': json('{\n[cite_start]"name": "Oslo [cite: 3, 4]", "people": 700000【4:0†source】}'),
    }),
  )('is found %s', (_, answer) => {
    expect(take(answer)).toMatchObject({ value: oslo });
  });

  test.each([
    ['none', 'Oslo has 700,000 people [1].', /no JSON/],
    ['only the schema', json(JSON.stringify(city)), /no JSON/],
    ['two values', `${json(OSLO)}\nor\n${json('{"name": "Bergen"}')}`, /several/],
    ['a correction in a sentence', `${json(OSLO)}\nNo: {"name": "Oslo", "people": 1}`, /several/],
    ['an example, then a mismatch', `${json(OSLO)}\nYours:\n${json('{"name": 5}')}`, /\/name must be string/],
    ['an example, then a cut-off value', `${json(OSLO)}\nYours:\n\`\`\`json\n{"name": "Ber`, /cut off/],
    ['a whole part of a cut-off value', `Here: {"cities": [${OSLO}, {"name": "Ber`, /cut off/],
    ['a whole part of a script', `Here: {city: ${OSLO}}`, /malformed/],
    ['a whole part of a value that touches a word', `json{"city": ${OSLO}}`, /no JSON/],
    ['a whole part of an abridged list', `Here: [..., ${OSLO}]`, /malformed/],
    ['a whole part of a quotation', `> {\n> "city": ${OSLO}\n> }`, /malformed/],
    ['a repeated name', json('{"name": "Oslo", "name": "Bergen"}'), /"name" is here twice/],
    ['a comment', json('{"name": "Oslo" // and so on\n}'), /malformed/],
    ['endless nesting', '['.repeat(50_000) + ']'.repeat(50_000), /malformed/],
  ])('is not taken from %s', (_, answer, flaw) => {
    expect(take(answer)).toMatch(flaw);
  });

  test('is no citation, though a list of numbers is wanted', () => {
    const numbers = { type: 'array', items: { type: 'integer' } };
    expect(take('I could not find them [1] [2, 3].\nSources: [4]', numbers)).toMatch(/no JSON/);
    expect(take('The primes [1] are:\n\n[2, 3, 5]\n', numbers)).toMatchObject({ value: [2, 3, 5] });
  });

  test('keeps every digit of a large integer', () => {
    const text = '{"id": 12345678901234567890, "mol": 6.02e23, "tag": "9007199254740993"}';
    expect(take(text, 'json')).toEqual({
      value: { id: '12345678901234567890', mol: 6.02e23, tag: '9007199254740993' },
      value_text: text,
      warnings: [expect.stringContaining('12345678901234567890')],
    });
    expect(take(`${json('[9007199254740993]')}\n${json('[9007199254740992]')}`, 'json')).toMatch(/several/);
  });

  test('comes back whole from any prose, and never in part', () => {
    const prose = fc.constantFrom('', 'Here [1] it is:', 'See [this](https://a.example) {note}.', '- [ ] todo');
    const values = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 3 }), { minKeys: 1 });
    const property = fc.property(prose, values, fc.boolean(), fc.nat(), (words, value, isFenced, cut) => {
      const text = JSON.stringify(value, null, cut % 3);
      const answerWith = (part: string) => `${words}\n\n${isFenced ? json(part) : part}\n\n${words}`;
      expect(take(answerWith(text), 'json')).toMatchObject({ value_text: text });
      expect(take(answerWith(text.slice(0, cut % text.length)), 'json')).toBeTypeOf('string');
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe('a schema', () => {
  const fromZod = z.object({ name: z.string(), people: z.int().positive(), site: z.url().optional() });

  test.each(
    Object.entries({
      "zod's": z.toJSONSchema(fromZod),
      "zod's in draft-07": z.toJSONSchema(fromZod, { target: 'draft-7' }),
      "pydantic's": {
        $defs: { Name: { type: 'string', title: 'Name', format: 'path', pattern: String.raw`^[\w\-\_]+$` } },
        properties: { name: { $ref: '#/$defs/Name' }, people: { anyOf: [{ type: 'integer' }, { type: 'null' }] } },
        type: 'object',
      },
      'draft-04': { ...city, $schema: 'http://json-schema.org/draft-04/schema#', id: 'city' },
      'draft-07 by https': {
        $schema: 'https://json-schema.org/draft-07/schema',
        $ref: '#/definitions/a',
        definitions: { a: city },
      },
      "OpenAPI's": { ...city, id: 'city', nullable: true, example: oslo, 'x-order': 1, discriminator: {}, xml: {} },
      "OpenAI's wrapper": { type: 'json_schema', json_schema: { name: 'city', strict: true, schema: city } },
      "a tool's": { name: 'city', description: 'A city', input_schema: city },
      'one that says it is async': { ...city, $async: true },
    }),
  )('works as %s', (_, schema) => {
    expect(take(OSLO, schema)).toMatchObject({ value: oslo });
    expect(take('{"name": 5, "people": 1}', schema)).toMatch(/\/name must be string/);
  });

  test('has its formats, tuples and decimals checked', () => {
    expect(take('"2024-13-01"', { type: 'string', format: 'date' })).toMatch(/format "date"/);
    for (const keyword of ['items', 'prefixItems'])
      expect(take('["a"]', { type: 'array', [keyword]: [{ type: 'number' }] })).toMatch(/\/0 must be number/);
    expect(take('19.99', { type: 'number', multipleOf: 0.01 })).toMatchObject({ value: 19.99 });
  });

  test.each([
    [{ title: 'Oslo', people: 1 }, /no JSON Schema/],
    [{ type: 'text' }, /\/type must be/],
    [{ ...city, requried: ['people'] }, /"required"/],
    [{ type: 'object', additional_properties: false }, /"additionalProperties"/],
    [{ $ref: 'other.json' }, /other\.json/],
    [{ type: 'string', pattern: '(' }, /regular expression/],
    [{ enum: ['x'.repeat(100_000)] }, /more than 100000 bytes/],
  ])('is refused if it cannot do its job: %#', (schema, flaw) => {
    expect(() => compileSchema(JSON.stringify(unwrapSchema(schema)))).toThrow(flaw);
  });

  test('cannot hang on a slow pattern', () => {
    expect(take(`"${'a'.repeat(60)}!"`, { type: 'string', pattern: '^(a+)+$' })).toMatch(/too slow/);
  });
});

describe('code in an answer', () => {
  const CODE = 'def f():\n    """\n    ```\n    f()\n    ```\n    """\n\n    return 1';
  const README = '# Use\n\n```sh\nmake\n```\n\nDone.';
  const python = `\`\`\`python\n${CODE}\n\`\`\``;

  test.each([
    [`Here:\n${python}\nEnjoy.`, CODE],
    [`${inFence('pip install x', 'bash')}\n${python}\nIt prints:\n${inFence('1', '')}`, CODE],
    [`- Step:\n${python.replaceAll(/^/gm, '  ')}`, CODE],
    [`\`\`\`markdown\n${README}\n\`\`\``, README],
    [`~~~\n${README}\n~~~`, README],
  ])('is found: %#', (answer, code) => {
    expect(take(answer, 'code')).toMatchObject({ value: code });
  });

  test('is not guessed at, but may be chosen', () => {
    const two = `${python}\nor\n${inFence('f = lambda: 1', 'python')}`;
    expect(take(two, 'code')).toBe('It has several code blocks: 1 (python), 2 (python).');
    expect(take(two, 'code', 2)).toMatchObject({ value: 'f = lambda: 1' });
    expect(take('```markdown\n# A long title\n```\nmake\n```\nDone.\n```', 'code')).toMatch(/several/);
    expect(take(python.slice(0, -10), 'code')).toMatch(/cut off/);
    expect(take('No code.', 'code')).toMatch(/no code block/);
  });
});
