import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  beforeCutSentinel,
  beforeSentinel,
  draftOf,
  mintSentinel,
  nonceOf,
  partialOf,
  withoutSentinelLine,
  withSentinel,
} from '../../machines/round/sentinel.ts';

const settings = { seed: 20_260_101, numRuns: 300 };

const time = fc.integer({ min: 0, max: Date.UTC(2200, 0) });
const nonce = fc.stringMatching(/^[0-9a-f]{8}$/);
const sentinel = fc.tuple(time, nonce).map(([at, digits]) => mintSentinel(at, digits));
const text = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.string({ unit: fc.constantFrom(...Array.from('*_`\\<> \na')), maxLength: 400, size: 'max' }),
);
const blank = fc.string({ unit: fc.constantFrom(' ', '\n', '\r', '\t'), maxLength: 400, size: 'max' });

test('a sentinel has the published form, and gives its nonce back', () => {
  expect(mintSentinel(Date.UTC(2026, 1, 3, 4, 5, 6, 789), '0123abcd')).toBe(
    '<<<WEBGPT_DONE:20260203T040506Z:0123abcd>>>',
  );
  fc.assert(
    fc.property(time, nonce, (at, digits) => nonceOf(mintSentinel(at, digits)) === digits),
    settings,
  );
});

test('a prompt is sent unchanged, with the sentinel after it', () => {
  fc.assert(
    fc.property(text, sentinel, (prompt, line) => {
      const sent = withSentinel(prompt, line);
      expect([sent.slice(0, prompt.length + 2), sent.slice(-line.length)]).toEqual([`${prompt}\n\n`, line]);
    }),
    settings,
  );
});

test('an answer comes back whole, however its sentinel is escaped, emphasised or padded', () => {
  const emphasis = fc.constantFrom('', '*', '**', '***', '_', '__', '`');
  fc.assert(
    fc.property(text, sentinel, emphasis, fc.boolean(), blank, (answer, line, mark, isEscaped, padding) => {
      const written = isEscaped ? line.replaceAll(/[<>_]/g, String.raw`\$&`) : line;
      expect(beforeSentinel(`${answer}\n\n${mark}${written}${mark}${padding}`, line)).toBe(answer.trimEnd());
    }),
    settings,
  );
});

test('an answer that is cut anywhere is not taken for whole', () => {
  fc.assert(
    fc.property(text, sentinel, fc.nat(), (answer, line, cut) => {
      const whole = `${answer}\n\n${line}`;
      expect(beforeSentinel(whole.slice(0, -1 - (cut % whole.length)), line)).toBeNull();
    }),
    settings,
  );
});

test('a sentinel with more text after it closes nothing', () => {
  const more = text.filter((words) => words.trim() !== '');
  fc.assert(
    fc.property(text, sentinel, more, (answer, line, rest) => {
      expect(beforeSentinel(`${answer}\n${line}\n${rest}`, line)).toBeNull();
    }),
    settings,
  );
});

test("another round's sentinel closes nothing", () => {
  fc.assert(
    fc.property(text, time, nonce, nonce, (answer, at, ours, theirs) => {
      fc.pre(ours !== theirs);
      expect(beforeSentinel(`${answer}\n\n${mintSentinel(at, theirs)}`, mintSentinel(at, ours))).toBeNull();
    }),
    settings,
  );
});

test('an answer that quotes its sentinel keeps the quotation', () => {
  fc.assert(
    fc.property(text, sentinel, (answer, line) => {
      expect(beforeSentinel(`${answer}${line}\n\n${line}`, line)).toBe(answer + line);
    }),
    settings,
  );
});

test.for([
  ['Done.\n\n```text\nMARKER\n```\n', 'Done.'],
  ['```js\nrun();\n\nMARKER\n```', '```js\nrun();\n```'],
  ['```\nrun();\n```\nMARKER\n```\nmore();\n```', '```\nrun();\n```\n```\nmore();\n```'],
  ['Done.\n\n**MARKER**\n\nAnything else?', 'Done.\n\nAnything else?'],
  ['MARKER\n\n    code', '    code'],
  ['You asked for MARKER, but no.', 'You asked for MARKER, but no.'],
])('a sentinel that is not last loses its own line and no more: %j', (texts) => {
  const line = mintSentinel(0, '0123abcd');
  const [written, kept] = texts.map((one) => one.replace('MARKER', line));
  expect(withoutSentinelLine(written!, line)).toBe(kept);
});

test.for([
  '> MARK',
  '>\n> MARK',
  '# MARK',
  '### **MARK**',
  '- MARK',
  '* MARK',
  '1. MARK',
  '> - MARK',
  '\\> MARK',
  '\\# MARK',
  '\\- MARK',
  '• MARK',
  '- [x] MARK',
  'MARK.',
  '**MARK.**',
  '`MARK`.',
])('a sentinel that is written as %j leaves no litter', (line) => {
  const mark = mintSentinel(0, '0123abcd');
  const answer = `One - two.\n\n${line.replace('MARK', mark)}`;

  expect(beforeSentinel(answer, mark)).toBe('One - two.');
  expect(withoutSentinelLine(`One.\n\n${line.split('\n').at(-1)!.replace('MARK', mark)}\nBye.`, mark)).toBe(
    'One.\nBye.',
  );
});

test('only the start of this very sentinel counts as one that was cut', () => {
  const mark = mintSentinel(0, '0123abcd');
  const endings = [mark.slice(0, -5), '\\<<<WEBGPT\\_D', '<<<WEBGPT_DONE:2027', '<<<'];

  expect(endings.map((ending) => beforeCutSentinel(`One.\n\n${ending}`, mark))).toEqual(['One.', 'One.', null, null]);
});

const prefixesOf = (whole: string) => Array.from({ length: whole.length + 1 }, (_, length) => whole.slice(0, length));
const blocks = [
  'It is **bold**',
  'If a < b, then',
  '- one\n- two',
  '```sh\ncat <<<word\n```',
  '> 日本語。',
  '7',
  'a <',
];
const prose = fc.array(fc.constantFrom(...blocks), { maxLength: 4 }).map((some) => [...some, 'Done.'].join('\n\n'));
const closingLine = fc
  .tuple(
    sentinel,
    fc.boolean(),
    fc.constantFrom('', '*', '**', '__', '`'),
    fc.constantFrom(' @', '\n@', '\n\n@.', '\n\n> @', '\n\n>\n> @', '\n\n### @', '\n\n- @', '\n\n```text\n@\n```'),
  )
  .map(([line, isEscaped, mark, form]) => {
    const written = isEscaped ? line.replaceAll(/[<>_]/g, String.raw`\$&`) : line;
    return { line, closing: form.replace('@', () => mark + written + mark) };
  });

test('at every length, a growing answer shows a start of the answer and nothing of the sentinel', () => {
  fc.assert(
    fc.property(prose, closingLine, (answer, { line, closing }) => {
      const drafts = prefixesOf(answer + closing).map((prefix) => draftOf(prefix, line));
      expect(drafts.filter((draft) => !answer.startsWith(draft))).toEqual([]);
      expect(new Set(drafts.slice(answer.length))).toEqual(new Set([answer]));
    }),
    { ...settings, numRuns: 100 },
  );
});

test('a growing answer goes on after a sentinel that is not last', () => {
  fc.assert(
    fc.property(closingLine, ({ line, closing }) => {
      const drafts = prefixesOf(`Done.${closing}\n\nBye.`).map((prefix) => draftOf(prefix, line));
      expect(drafts.filter((draft) => /[<\dA-Z]|>>/.test(draft.replaceAll(/^D|B(?=y|$)/g, '')))).toEqual([]);
      expect(drafts.at(-1)).toMatch(/^Done\.\s.*Bye\.$/s);
    }),
    { ...settings, numRuns: 50 },
  );
});

test('an answer that stopped loses what it has of the sentinel, and nothing that its rest needs', () => {
  const mark = mintSentinel(0, '0123abcd');
  const stopped = prefixesOf(mark).map((start) => partialOf(`\`\`\`\nrun();\n\`\`\`\n\n**${start}`, mark));
  expect(new Set(stopped.slice(4))).toEqual(new Set(['```\nrun();\n```']));
  for (const cut of ['cat <<<', 'One, ', 'List:\n- ', '```js\n']) expect(partialOf(cut, mark)).toBe(cut);
});
