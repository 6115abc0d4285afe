import { existsSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { askInputOf, questionFlags } from '../../src/compat/web-ai/question.ts';
import { sha256 } from '../../src/base/files.ts';
import { defaultPicker } from '../../src/simulator/model-offers.ts';
import { gate, isFullRun, MARKED, say } from '../support/fixtures.ts';
import { testAtDesk } from '../tabs/desk.ts';

const test = testAtDesk();
const enveloped = (prompt: string) => askInputOf(questionFlags.parse({ prompt })).prompt!;

describe('chatgpt and oracle', () => {
  test('chatgpt answers, and --with-page sends the tab that is in front', async ({ world, desk }) => {
    const page = await desk.openChat();
    await desk.bringForward(page);

    const plain = await desk.run('surf chatgpt "explain this code"');
    const withPage = await desk.run('surf chatgpt "summarize" --with-page');

    expect([plain.stdout, withPage.stdout]).toEqual(['You said: explain this code\n', 'You said: summarize\n']);
    expect(world.sends('summarize')[0]!.text).toMatch(new RegExp(`## Page: .*${page.url}[^]+Long ago`));
    expect(world.sends('summarize')[0]!.conversationId).not.toBe(page.conversationId);
  });

  test('packed files reach the site as they are, and their manifest is kept', async ({ world, desk, prompt }) => {
    const source = '\tif (a  <  b) {  \n\n\n```\n    *x* \\ "é" &amp;\n';
    desk.write('src/a.ts', source);
    const answer = gate();
    world.site.script(prompt, { steps: [answer.pause, say('Fine.'), MARKED] });
    const line = `surf oracle ask "${prompt}" --files "src/**/*.ts"`;

    const waiting = desk.start(line);
    await expect.poll(() => world.sends(prompt)).toHaveLength(1);
    waiting.child.kill('SIGINT');
    const { id, attached } = (await desk.run(`${line} --detach --json`)).json;
    answer.open();

    expect(await waiting.done).toMatchObject({
      code: 130,
      stderr: expect.stringContaining(`Recover with: surf oracle result ${id}`),
    });
    expect((await desk.run(`surf oracle result ${id} --wait --json`)).json.response).toBe('Fine.');
    expect([attached, (await desk.run('surf oracle status --json')).json.id]).toEqual([true, id]);
    expect(world.sends(prompt).map(({ text }) => text)).toEqual([
      expect.stringContaining(`\`\`\`\`ts\n${source}\`\`\`\``),
    ]);
    const { context } = await world.call('show', { id });
    expect((await world.status(id)).title).toBe(prompt);
    expect(context.files).toMatchObject([{ path: 'src/a.ts', sha256: sha256(source), disposition: 'inline' }]);
    expect((await desk.run(`surf result ${id} --output-dir out`)).code).toBe(0);
    expect(desk.json('out/context.json')).toEqual(context);
    await world.call('backup', { file: `${desk.folder}/backup.jsonl` });
    expect(desk.read('backup.jsonl')).toContain(sha256(source));
    await expect(world.call('ask', { prompt, files: ['src'] })).rejects.toThrow('packs no context');
  });
});

describe("the manuals' longer examples", () => {
  test('oracle, with a model, files, a large context and follow-ups', async ({ world, desk }) => {
    const tree = {
      'src/a.ts': 'a'.repeat(60_001),
      'package.json': '{}',
      'design.md': 'Design',
      'follow-up.md': 'More',
    };
    for (const [name, text] of Object.entries(tree)) desk.write(name, text);
    world.site.set({ offers: defaultPicker.offers.map((offer) => ({ ...offer, tiers: [0, 1, 2, 3, 4] })) });
    const answered = async (line: string) => {
      const { json, stderr } = await desk.run(line);
      expect(json.error, stderr).toBeUndefined();
      const result = (await desk.run(`surf oracle result ${json.id} --wait --json`)).json;
      expect([result.error, result.state]).toEqual([undefined, 'captured']);
      return result;
    };

    const first = await answered(`surf oracle ask "Review this change and identify release risks" \\
      --files "src/**/*.ts" --files "package.json" \\
      --model gpt-5.5 --effort pro --file ./design.md --github --detach --json`);

    const { model, files } = world.site.ledger.at(-1)!;
    expect(model).toMatch(/5.5.*pro/);
    expect(files.map(({ name }) => name).join()).toMatch(/^context-\w+\.txt,design\.md$/);
    if (!isFullRun) return;
    const second = await answered(
      `surf oracle follow ${first.id} "Challenge your recommendation. What could invalidate it?" --file ./follow-up.md --github --detach --json`,
    );
    const third = await answered(
      `surf oracle follow ${second.id} "Give the final decision and concrete next steps." --detach --json`,
    );
    expect(third.conversation_url).toBe(first.conversation_url);
  });

  const QUERY = 'surf web-ai query --vendor chatgpt';
  test.runIf(isFullRun).for([
    ['surf chatgpt "review" --model gpt-5.5', { model: expect.stringMatching(/5.5/) }],
    ['surf chatgpt "analyze" --file document.pdf', { files: [{ name: 'document.pdf' }] }],
    [
      `${QUERY} --url https://chatgpt.com/ --model pro --inline-only --allow-copy-markdown-fallback --prompt "Reply exactly CHATGPT_OK"`,
      { model: expect.stringContaining('pro') },
    ],
    [
      `${QUERY} --url https://chatgpt.com/ --context-from-files "web-ai/*.mjs" --context-transport upload --prompt "Reply exactly CONTEXT_OK if the package contains question.mjs."`,
      { files: [{ name: expect.stringMatching(/^context-/) }] },
    ],
    [
      `${QUERY} --inline-only --prompt "Analyze this design." --follow-up "Summarize the risks." --follow-up "List the next three actions."`,
      { text: expect.stringMatching(/^List the next/) },
    ],
  ] as const)('%s', async ([line, sent], { world, desk }) => {
    for (const name of ['document.pdf', 'web-ai/question.mjs']) desk.write(name, 'Text');

    const { code, stderr } = await desk.run(line);

    expect(code, stderr).toBe(0);
    expect(world.site.ledger.at(-1)).toMatchObject(sent);
  });
});

describe('web-ai', () => {
  test('render and the context commands need no engine', async ({ desk }) => {
    desk.write('web-ai/question.mjs', 'export {};\n');
    const offline = (line: string) => desk.run(`export SURF_HOME=$PWD/unused; ${line}`);

    const [rendered, listed, whole] = await Promise.all([
      offline(`surf web-ai render --vendor chatgpt --project "agbrowse" --goal "review the upload flow" \\
        --prompt "Find the riskiest edge case."`),
      offline(`surf web-ai context-dry-run --vendor chatgpt --prompt "Review these files" \\
        --context-from-files "web-ai/*.mjs" --json`),
      offline('surf web-ai context-render --prompt Hi --context-from-files web-ai --context-transport upload'),
    ]);

    expect(rendered.stdout).toMatch(
      /^\[SYSTEM]\n.+\n\n\[USER]\n## Project\nagbrowse\n\n## Goal\nreview the upload flow\n\n## Question\nFind .+\n\n\[INSTRUCTIONS]\n/,
    );
    expect(listed.json).toMatchObject({ ok: true, files: [{ path: 'web-ai/question.mjs', bytes: 11 }] });
    expect(whole.stdout).toContain('export {};');
    expect(existsSync(`${desk.folder}/unused`)).toBe(false);
  });

  test('a session is sent, polled, continued and stopped', async ({ world, desk }) => {
    const answer = gate();
    world.site.script(enveloped('hello'), { steps: [answer.pause, say('Hello.'), MARKED] });
    world.site.script(enveloped('endless'), { steps: [gate().pause] });
    const failed = async (line: string) => {
      const { code, stdout, stderr } = await desk.run(line);
      expect([code, stdout]).toEqual([1, '']);
      return JSON.parse(stderr).error;
    };

    const sent = await desk.run('surf web-ai send --vendor chatgpt --inline-only --prompt "hello" --json');
    const { sessionId } = sent.json;
    expect([sent.json.status, world.site.ledger.at(-1)!.text]).toEqual(['sent', expect.stringContaining('\nhello\n')]);
    const late = await failed('surf web-ai query --prompt endless --timeout 0.1 --json');
    expect(late.errorCode).toBe('provider.poll-timeout');
    expect((await failed('AGBROWSE_JSON_ERRORS=1 surf web-ai poll')).errorCode).toBe('session.target-ambiguous');
    expect((await desk.run(`surf web-ai stop --session ${late.evidence.sessionId}`)).stdout).toBe('stopped\n');
    answer.open();

    const polled = await desk.run(`surf web-ai poll --vendor chatgpt --session "${sessionId}" --navigate --json`);
    expect(polled.json).toMatchObject({ ok: true, status: 'complete', sessionId, answerText: 'Hello.' });
    world.site.script(enveloped('and then'), { answer: 'Next.' });
    const next = await desk.run(`surf web-ai query --session ${sessionId} --inline-only --prompt "and then" --json`);
    expect(next.json).toMatchObject({ sessionId, answerText: 'Next.', url: polled.json.url });
    expect((await desk.run(`surf web-ai sessions doctor ${sessionId} --json`)).json.session.answer).toBe('Next.');
    for (const [flags, errorCode] of [
      ['--vendor other', 'provider.runtime-disabled'],
      ['--no-such-flag', 'capability.unsupported'],
      ['--context-transform zip', 'context.transform-invalid'],
    ])
      expect((await failed(`surf web-ai send --prompt Hi ${flags} --json`)).errorCode).toBe(errorCode);
  });

  test('inline context, in the tab that is in front', async ({ world, desk }) => {
    desk.write('web-ai/question.mjs', 'export const question = 1;\n');
    const tab = await desk.openChat();
    await desk.bringForward(tab);

    const { code } = await desk.run(`surf web-ai query --vendor chatgpt --inline-only \\
      --context-from-files "web-ai/question.mjs" --context-transport inline --prompt "Review this file."`);
    expect([code, world.site.ledger.at(-1)!.text]).toEqual([0, expect.stringContaining('export const question = 1;')]);
    expect(world.site.ledger.at(-1)!.conversationId).not.toBe(tab.conversationId);

    await desk.run('surf web-ai send --vendor chatgpt --reuse-tab --inline-only --prompt "hello"');
    expect(world.site.ledger.at(-1)!.conversationId).toBe(tab.conversationId);
    expect((await desk.run('surf web-ai poll')).code).toBe(0);
  });
});
