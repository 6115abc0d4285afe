import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { test as base, expect } from 'vitest';
import { planMapping, projectOf, readBinding, writeBinding } from '../../src/home/projects.ts';
import { providerNamed } from '../../src/providers/index.ts';
import { isSamePlace } from '../../src/providers/place.ts';

const chatgpt = providerNamed('chatgpt');

const CHAT = 'https://chatgpt.com/c/6a0097ff-0000-4000-8000-3a6b88e2a67f';

const test = base.extend<{ root: string; mapAt: (folder: string, content: string | Buffer) => string }>({
  root: async ({}, use) => {
    const root = mkdtempSync(join(tmpdir(), 'surf-test-projects-'));
    mkdirSync(join(root, 'agents/maths/deep'), { recursive: true });
    mkdirSync(join(root, 'agents/mathsy'));
    await use(root);
    rmSync(root, { recursive: true });
  },
  mapAt: ({ root }, use) =>
    use((folder, content) => {
      mkdirSync(join(root, folder, '.ask'), { recursive: true });
      writeFileSync(join(root, folder, '.ask/browser-oracles.yaml'), content);
      return join(root, folder, '.ask/browser-oracles.yaml');
    }),
});

const savings: [string, (text: string) => string | Buffer][] = [
  ['plainly', (text) => text],
  ['with a BOM and CRLF', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
  ['as UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
];

test.for(savings)('a map saved %s gives the longest path that leads to the folder', ([, save], { root, mapAt }) => {
  mapAt(
    '.',
    save('version: 1\nwebgpt:\n  default: 007\n  by_relative_path:\n    agents/maths/: sums\n    agents: no\n'),
  );

  const projects = ['.', 'agents/mathsy', 'agents/maths', 'agents/maths/deep'].map((folder) =>
    projectOf(join(root, folder)),
  );

  expect(projects).toEqual(['007', 'no', 'sums', 'sums']);
});

test('the nearest map decides, even if it names no project', ({ root, mapAt }) => {
  mapAt('.', 'webgpt:\n  default: outer\n');
  mapAt('agents/maths', 'webgpt:\n');

  expect([projectOf(join(root, 'agents')), projectOf(join(root, 'agents/maths/deep'))]).toEqual(['outer', undefined]);
});

test('mapping a folder keeps the rest of its file', async ({ root, mapAt }) => {
  const file = mapAt('.', '# Ours\nversion: 1\nwebkimi:\n  default: prose\n');

  await planMapping(root, 'code')();
  await planMapping(root, 'newer')();

  expect(readFileSync(file, 'utf8')).toBe(
    '# Ours\nversion: 1\nwebkimi:\n  default: prose\nwebgpt:\n  default: newer\n',
  );
});

test.for(['webgpt: [', 'webgpt:\n  default: ../../x\n', 'webgpt: one\n', 'webgpt:\n  default: a\n  default: b\n'])(
  'the map %j is named as damaged',
  (text, { root, mapAt }) => {
    const file = mapAt('.', text);

    expect(() => projectOf(root)).toThrow(`${file} is damaged`);
    expect(() => planMapping(root, 'code')).toThrow(`${file} is damaged`);
  },
);

test.for(savings)(
  'a binding saved %s is read, and keeps its other fields when it is changed',
  async ([, save], { root }) => {
    const file = join(root, 'mustard.json');
    writeFileSync(file, save(`{\n"tab_id": "837343233",\n"conversation_url": "${CHAT}",\n"bound_manually": true\n}\n`));

    expect(readBinding(file)).toEqual({ tabId: 837_343_233, url: CHAT });
    await writeBinding(file, { tabId: 7, url: CHAT });
    expect(JSON.parse(readFileSync(file, 'utf8'))).toEqual({
      tab_id: '7',
      conversation_url: CHAT,
      bound_manually: true,
    });
  },
);

test('whatever a binding file holds, it gives a tab or is named as damaged', ({ root }) => {
  const file = join(root, 'any.json');
  const fields = fc.record({
    tab_id: fc.oneof(fc.jsonValue(), fc.integer().map(String)),
    conversation_url: fc.oneof(fc.jsonValue(), fc.constant(CHAT)),
  });
  fc.assert(
    fc.property(
      fc.oneof(
        fc.string(),
        fc.json(),
        fields.map((value) => JSON.stringify(value)),
      ),
      (text) => {
        writeFileSync(file, text);
        try {
          expect(String(readBinding(file)!.tabId)).toMatch(/^[1-9]\d*$/);
        } catch (error) {
          expect(String(error)).toContain(`${file} is damaged`);
        }
      },
    ),
    { seed: 20_260_512, numRuns: 300 },
  );
});

test.for<[string, string, boolean]>([
  [CHAT, `${CHAT}/?model=auto#end`, true],
  [CHAT, CHAT.replace('chatgpt.com/', 'WWW.ChatGPT.com/g/g-p-12-tau/'), true],
  [CHAT, CHAT.replace('chatgpt.com', 'chat.openai.com'), true],
  [CHAT, CHAT.replace('chatgpt.com', 'chatgpt.com.example.test'), false],
  [CHAT, CHAT.replace(/f$/, 'e'), false],
  ['https://chatgpt.com', CHAT, false],
  ['https://chatgpt.com', 'https://chatgpt.com/', true],
  ['https://chatgpt.com/', 'https://chatgpt.com/?temporary-chat=true', false],
  ['chatgpt', 'chatgpt', false],
])('%s and %s are the same place: %s', ([one, other, isSame]) => {
  expect([isSamePlace(chatgpt, one, other), isSamePlace(chatgpt, other, one)]).toEqual([isSame, isSame]);
});
