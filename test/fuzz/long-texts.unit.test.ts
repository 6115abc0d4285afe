import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { localPathsIn } from '../../src/compat/webgpt/local-paths.ts';
import { auditSources } from '../../src/contract/rounds/source-audit.ts';
import { withCitations } from '../../src/providers/chatgpt/citations.ts';
import { providerNamed } from '../../src/providers/index.ts';
import { citationsIn } from '../../src/web/search/cited-claims.ts';

const chatgpt = providerNamed('chatgpt');
const { products } = chatgpt;
/** At this length, a pattern that starts again at each character takes many minutes. */
const CHARS = 1_000_000;
const HANG_MS = 30_000;

test.for<[string, string[], (text: string) => unknown, unknown]>([
  [
    'an audit',
    ['[', ')', '"', '[a]('],
    (text) => auditSources(`${text}?`, { ratio: 1, scope: null, date: null }).claims,
    0,
  ],
  ['finding cited claims', ['가', '(', '“', '[1]'], (text) => citationsIn({ text }).claims, []],
  ['citing', ['\uE200'], (text) => withCitations(text, []) === text, true],
  ['cleaning', ['\uE200cite\uE202'], (text) => chatgpt.cleanAnswer(text) === text, true],
  ['finding links', ['[', '[a](<sandbox:/', '[a](sandbox:/('], (text) => products.filesIn(text, 'm'), []],
  ['finding a project', ['a'], (text) => products.project.idAt(new URL(`https://chatgpt.com/g/${text}!`)), null],
  ['finding paths', ['a', '/', '~'], localPathsIn, []],
])('%s comes to an end in a long text that opens much and closes nothing', ([, units, read, expected]) => {
  for (const unit of units) {
    const run = (): unknown => read(unit.repeat(CHARS / unit.length));
    // A test's own time limit cannot stop a pattern.
    expect(runInNewContext('run()', { run }, { timeout: HANG_MS })).toEqual(expected);
  }
});
