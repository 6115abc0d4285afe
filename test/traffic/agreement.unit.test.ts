import { expect, test } from 'vitest';
import { comparerFor, type Agreement } from '../../src/providers/general/agreement.ts';
import { answerInCopy } from '../../src/providers/general/choose.ts';
import { ARMED, chosen, closed, data, end, opened, PROMPT, SENTINEL, sse, witnessOf } from './support.ts';

test.for<[string, string, string, Agreement]>([
  ['other marks for the same things', '* *a*\n* __b__', '- *a*\n- **b**', 'exact'],
  ['a page that shows the source as it is', '# A\n\n*b*', '\\# A\n\n\\*b\\*', 'exact'],
  ['other delimiters of a formula', 'So $a_1^2$ is.', 'So \\(a_1^2\\) is.', 'exact'],
  ['a formula drawn without its source', 'So $\\alpha^2$ is.', 'So α2 is.', 'words'],
  ['curled quotes', 'It\'s "so".', 'It’s “so”.', 'words'],
  ["a listing's label", 'A\n\n```py\nx\n```', 'A\n\npy\n\n```\nx\n```', 'words'],
  [
    'a listing that the page has stopped updating',
    'A\n\n```py\nx = 1\ny = 2\n```\n\nB',
    'A\n\n```py\nx =\n```\n\nB',
    'words',
  ],
  ['a diagram', 'A\n\n```mermaid\ngraph TD; x-->y\n```\n\nB', 'A\n\n[Diagram: x, y]\n\nB', 'words'],
  ['a listing that the page lacks', 'A\n\n```py\nx = 1\n```\n\nB', 'A\n\nB', 'hasMoreCode'],
  ['a lost first word', 'answer is 4.', 'The answer is 4.', 'none'],
  ['a lost first mark', 'Title\n\n*Text*', '## Title\n\n*Text*', 'wordsOnly'],
  ['no marks at all', 'A b.\n\nc', 'A **b**.\n\n- c', 'none'],
  ['lost spaces', 'Itis so.', 'It is so.', 'none'],
  ['spaces within words', 'It is unus ual.', 'It is unusual.', 'none'],
  ['spaces that the page adds beside Chinese', '使用Python吧', '使用 Python 吧', 'exact'],
  ['line breaks written as tags', 'A<br><br>B<br><br>', 'A\n\nB', 'none'],
  ['escaped line breaks', '    a\\n\\n', '```\na\n```', 'none'],
  ['other emoji', 'So 👎', 'So 👍', 'none'],
  ['other signs, and no words', '<=', '\\>=', 'none'],
  ['signs before a picture', '>>![](https://a.example/p.png)', '![](https://a.example/p.png)', 'wordsOnly'],
  ['a page that shows the source as a listing', '# A\n\n*b*', '```\n# A\n\n*b*\n```', 'exact'],
  ['a lost minus', '4 degrees', '\\-4 degrees', 'wordsOnly'],
  ['a lost line before a listing', '```\nx\n```', 'So:\n\n```\nx\n```', 'wordsOnly'],
  ['a lost word in the middle', 'It is true.', 'It is not true.', 'none'],
  ['reasoning before it', 'Hm, let me see.\n\nYes.', 'Yes.', 'none'],
  ['two blocks run together', 'First part.Second part.', 'First part.\n\nSecond part.', 'none'],
  ['a citation without its address', 'So [1].', 'So [1](https://a.example/).', 'none'],
  ['a picture that only the page has', 'Here.', 'Here.\n\n![](https://a.example/p.png)', 'none'],
])('a source and a page with %s', ([, source, page, agreement]) => {
  expect(comparerFor(page)(source)).toBe(agreement);
});

const reply = (...values: unknown[]) => [ARMED, ...opened('text/event-stream'), data(sse(...values)), end()];

test.for([
  ['an echo of our prompt', reply({ text: PROMPT }), 'Ours', { comparison: 'none' }],
  [
    'deltas whose first marks never came',
    reply({ t: 'Title\n\n' }, { t: closed('Text') }),
    '## Title\n\nText',
    { comparison: 'none' },
  ],
  ['thinking by its key', reply({ reasoning: closed('Hm.') }), 'Hm.', { comparison: 'thinking' }],
  ['thinking by its type', reply({ type: 'thinking-delta', t: closed('Hm.') }), 'Hm.', { comparison: 'thinking' }],
  ['thinking by a flag', reply({ isThinking: true, t: closed('Hm.') }), 'Hm.', { comparison: 'thinking' }],
  ['thinking by its tags', reply({ t: closed('<think>Hm.') }), 'Hm.', { comparison: 'thinking' }],
  [
    'an answer that was rehearsed word for word',
    reply({ reasoning: closed('Yes.') }, { t: closed('Yes.') }),
    'Yes.',
    { comparison: 'agrees', text: 'Yes.' },
  ],
  [
    'tagged thinking that the page shows',
    reply({ t: closed('<think>Hm.</think>\n\nYes.') }),
    'Hm.\n\nYes.',
    { comparison: 'agrees', text: 'Yes.' },
  ],
  [
    'a later text that the page has yet to draw',
    reply({ a: closed('Hm.') }, { b: closed('Yes.') }),
    'Hm.',
    { comparison: 'ahead' },
  ],
  ['more of the same text', reply({ t: closed('One.') }, { t: '\n\nAnd two.' }), 'One.', { comparison: 'ahead' }],
  [
    'a second sentinel in the same text',
    reply({ t: closed('One.') }, { t: closed('\n\nTwo.') }),
    'One.',
    { comparison: 'ahead' },
  ],
  ["a speaker's name that only the page has", reply({ t: closed('Yes.') }), '**Bot:** Yes.', { text: 'Yes.' }],
  [
    "such a name that is the model's",
    reply({ t: '**Bot:**' }, { t: closed(' Yes.') }),
    '**Bot:** Yes.',
    { text: '**Bot:** Yes.' },
  ],
  [
    'such a name that came apart from the rest',
    reply({ a: '**Note**:' }, ...'12345'.split('').map((id) => ({ id })), { t: closed('Yes.') }),
    '**Note**: Yes.',
    { comparison: 'none' },
  ],
  [
    'a plain twin of the Markdown',
    reply({ plain: closed('A b.'), md: closed('A **b**.') }),
    'A **b**.',
    { comparison: 'agrees', text: 'A **b**.' },
  ],
] as const)('traffic with %s', ([, events, page, choice]) => {
  expect(chosen([...events], page)).toMatchObject(choice);
});

test.for([
  ['came marked as thinking', { reasoning: 'The first of the parts.' }, 'Two.'],
  ['never came', { id: 'x' }, 'Two.'],
  ['came as another text', { other: 'The *first* of the parts.' }, undefined],
])('prose before the answer that %s', ([, earlier, text]) => {
  expect(chosen(reply(earlier, { t: closed('Two.') }), 'Two.', { leftOut: ['The first of the parts.'] }).text).toBe(
    text,
  );
});

test('a finished text that is sent again and again is kept once', () => {
  const text = closed('Yes. '.repeat(100));
  const { length } = witnessOf(reply({ text })).candidates('Yes.');

  expect(witnessOf(reply(...Array.from({ length: 50 }, () => ({ text })))).candidates('Yes.')).toHaveLength(length);
});

test('what the page may show as thinking is taken only from traffic that marks its own', () => {
  const taken = (...values: unknown[]) => chosen(reply(...values), 'Yes.', { mayBeThinking: true }).text;

  expect([taken({ t: closed('Yes.') }), taken({ thinking: 'Hm.' }, { t: closed('Yes.') })]).toEqual([
    undefined,
    'Yes.',
  ]);
});

test.for([
  ['the answer', closed('* Yes.'), '* Yes.'],
  ['reasoning and the answer', closed('Let me think.\n\n* Yes.'), undefined],
  ['a part of it', closed(''), undefined],
  ['no sentinel', '* Yes.', undefined],
])('a copy that has %s', ([, copied, text]) => {
  const page = { readings: [{ markdown: '- Yes.', leftOut: [] }], isSure: true, mayBeThinking: false };

  expect(answerInCopy(copied!, page, SENTINEL)).toBe(text);
});
