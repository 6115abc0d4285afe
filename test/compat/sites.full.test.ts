import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { sha256 } from '../../src/base/files.ts';
import { PIXEL } from '../../src/simulator/products.ts';
import { freshImage, hashAt } from '../artifacts/support.ts';
import { isFullRun } from '../support/fixtures.ts';
import type { World } from '../support/world.ts';
import { testAtDesk, type Desk } from '../tabs/desk.ts';

const test = testAtDesk();
const fullRun = test.runIf(isFullRun);
const like = (pattern: RegExp) => expect.stringMatching(pattern);

/** Runs the lines side by side. Each must succeed with one send: this returns what it printed and what the site got. */
function runAll(world: World, desk: Desk, lines: string[]) {
  const run = async (line: string) => {
    const { code, json, stdout, stderr } = await desk.run(`${line} --json`);
    expect(code, `${line}\n${stdout}${stderr}`).toBe(0);
    const { sentinel } = await world.call('show', { id: json.id ?? json.round_id ?? json.roundId });
    const sends = world.site.ledger.filter(({ text }) => text.includes(sentinel));
    expect(sends, line).toHaveLength(1);
    return { json, ...sends[0]! };
  };
  return Promise.all(lines.map(run));
}

describe("surf-cli's sites", () => {
  test('each word asks its own site', async ({ world, desk }) => {
    desk.write('data.csv', 'a,b\n1,2\n');
    const sent = await runAll(world, desk, [
      'surf claude "review this" --no-lock',
      'surf gemini "analyze" --file data.csv',
    ]);

    expect(sent).toMatchObject([
      { site: 'claude', json: { response: 'You said: review this' } },
      { site: 'gemini', model: '3.1 Pro', files: [{ name: 'data.csv' }] },
    ]);
  });

  fullRun("the other four, with the manual's models and modes", async ({ world, desk }) => {
    await desk.bringForward(await desk.openChat());
    const sent = await runAll(world, desk, [
      'surf grok "find viral AI posts" --deep-search',
      'surf grok "quick question" --model fast',
      'surf perplexity "deep dive" --mode research',
      'surf perplexity "latest news" --model sonar --no-activate',
      'surf kimi "explain this page" --with-page',
      'surf aistudio "quick answer" --model gemini-3-flash-preview --timeout 600',
    ]);

    expect(sent).toMatchObject([
      { site: 'grok-x', modes: { hints: ['DeepSearch'] } },
      { site: 'grok-x', model: 'Fast', modes: { hints: [] } },
      { site: 'perplexity', modes: { hints: [like(/research/i)] } },
      { site: 'perplexity', model: like(/^Sonar/), modes: { hints: [] } },
      { site: 'kimi', text: like(/Long ago/) },
      { site: 'aistudio', model: 'Gemini 3 Flash Preview' },
    ]);
  });

  fullRun("gemini's models, videos and images", async ({ world, desk }) => {
    const [robot, edited] = [freshImage(), freshImage()];
    world.site.script('a robot surfing', { steps: [world.site.products.image({ bytes: robot })] });
    world.site.script('add sunglasses', { steps: [world.site.products.image({ bytes: edited })] });
    desk.write('photo.jpg', PIXEL);
    const sent = await runAll(world, desk, [
      'surf gemini "hello" --model gemini-3.5-flash-lite',
      'surf gemini "summarize" --youtube "https://youtube.com/watch?v=abc"',
      'surf gemini "a robot surfing" --generate-image robot.png --aspect-ratio 16:9',
      'surf gemini "add sunglasses" --edit-image photo.jpg --output out.jpg',
    ]);

    expect(sent).toMatchObject([
      { model: '3.5 Flash-Lite' },
      { text: like(/youtube\.com\/watch\?v=abc/) },
      { modes: { hints: ['Create image'] }, text: like(/16:9/) },
      { files: [{ name: 'photo.jpg' }] },
    ]);
    expect(['robot.png', 'out.jpg'].map((name) => hashAt(world, join(desk.folder, name)))).toEqual(
      [robot, edited].map((bytes) => sha256(bytes)),
    );
    expect(await desk.run('surf gemini "add a hat" --edit-image photo.jpg')).toMatchObject({ code: 2 });
  });
});

describe('NAME.submit', () => {
  test('writes the files of webgpt.submit, in the words of its site', async ({ world, desk, prompt }) => {
    desk.write('REQ.md', prompt);
    const tab = await desk.open('https://gemini.google.com/app');
    await desk.open('https://gemini.google.com/app');
    const [gemini, claude] = await runAll(world, desk, [
      `surf gemini.submit --input REQ.md --output RESP.md --tab-id ${tab.id} --no-activate`,
      'surf claude.submit --input REQ.md --output claude/RESP.md',
    ]);

    expect([gemini!.site, claude!.site]).toEqual(['gemini', 'claude']);
    expect(desk.read('RESP.md')).toBe(`You said: ${prompt}\n`);
    expect(desk.read('RESP.md.raw.md')).toContain(gemini!.json.sentinel);
    expect(desk.json('RESP.md.meta.json')).toMatchObject({
      proof_status: 'response_proven',
      controlled_tab_id: tab.id,
      submitted_to_gemini: true,
      focus_changed: false,
    });
    expect(desk.json('RESP.md.receipt.json').status).toBe('submitted_to_gemini');
    expect(claude!.json.content_script_recovery).toEqual({ attempted: false });
    expect(readdirSync(desk.folder).join() + desk.read('RESP.md.meta.json')).not.toMatch(/webgpt_|chatgpt/);

    rmSync(join(desk.folder, 'claude/RESP.md'));
    expect((await desk.run('surf webgpt.recover --artifact-dir claude --finalize')).code).toBe(0);
    expect(desk.read('claude/RESP.md')).toBe(`You said: ${prompt}\n`);
    expect(
      await desk.run(`surf claude.submit --input REQ.md --output wrong.md --tab-id ${tab.id} --json`),
    ).toMatchObject({
      code: 1,
      json: { proof_status: 'not_submitted', failure: 'tab_foreign', submitted_to_claude: false },
    });
    expect(world.sends(prompt)).toHaveLength(2);
  });

  fullRun(
    "kimi.submit, and grok.submit at whichever of Grok's sites the tab is on",
    async ({ world, desk, prompt }) => {
      desk.write('REQ.md', prompt);
      const submits = [
        ['kimi', 'https://www.kimi.com/'],
        ['grok', 'https://grok.com/'],
        ['grok', 'https://x.com/i/grok'],
      ];
      const lines: string[] = [];
      for (const [name, url] of submits) {
        const { id } = await desk.open(url!);
        lines.push(`surf ${name}.submit --input REQ.md --output ${id}/RESP.md --tab-id ${id} --no-activate`);
      }
      const json = { submitted_to_grok: true, tab_bound_control_proof: 'exact_tab_prompt_verified_submit_observed' };

      expect(await runAll(world, desk, lines)).toMatchObject([
        { site: 'kimi', json: { proof_status: 'response_proven' } },
        { site: 'grok', json },
        { site: 'grok-x', json },
      ]);
    },
  );
});

describe('web.sanity', () => {
  fullRun('passes the sites that answer, and keeps evidence of one that does not', async ({ world, desk }) => {
    world.site.set({ access: 'guest' }, 'gemini');
    const { code, json } = await desk.run('surf web.sanity --no-activate --json');
    world.site.set({ access: 'open' }, 'gemini');

    expect(code).toBe(4);
    expect(json.output_dir).toMatch(/surf-web-sanity-\d{8}T/);
    expect(json.oracles).toMatchObject([
      { oracle: 'webgpt', ok: true, proof_status: 'response_proven' },
      { oracle: 'webgemini', ok: false, failure: 'signed_out' },
      { oracle: 'webkimi', ok: true },
      { oracle: 'webperplexity', ok: true },
    ]);
    expect(desk.json(`${json.output_dir}/sanity-report.json`).oracles).toEqual(json.oracles);
    expect(desk.read(`${json.output_dir}/sanity-report.md`)).toContain('| webgemini | fail |');
    expect(desk.read(`${json.output_dir}/webgemini/debug-bundle.txt`)).toContain('https://gemini.google.com/');
    expect(await world.status(json.oracles[1].round_id)).toMatchObject({ state: 'cancelled', sent: 'no' });
  });

  fullRun('has an alias, a longer form, and no lock to test', async ({ world, desk }) => {
    world.site.script('Describe how a relay race', { answer: '# Purpose\n\n# Steps\n\n# Risks' });
    const before = world.site.ledger.length;
    const [full, lock, unknown] = await Promise.all([
      desk.run('surf sanity web --only webgpt --full-webgpt'),
      desk.run('surf web.sanity --lock-contention-self-test --json'),
      desk.run('surf web.sanity --only webbard'),
    ]);

    expect(full).toMatchObject({ code: 0, stdout: like(/ok +webgpt\/full\/sections/) });
    expect(lock).toMatchObject({ code: 0, json: { status: 'skipped' } });
    expect(unknown.code).toBe(2);
    expect(world.site.ledger).toHaveLength(before + 2);
  });
});

describe('web-ai --vendor', () => {
  fullRun("gemini's aliases, a file, and a session that keeps its site", async ({ world, desk }) => {
    desk.write('file.pdf', '%PDF-1.4\n');
    const query = 'surf web-ai query --vendor gemini --url https://gemini.google.com/app';
    const [deep, fast] = await runAll(world, desk, [
      `${query} --model deepthink --inline-only --prompt "Reply exactly GEMINI_OK"`,
      `${query} --model fast --file file.pdf --prompt "Summarize the attached file."`,
    ]);
    const [next] = await runAll(world, desk, [`surf web-ai query --session ${fast!.json.sessionId} --prompt "And?"`]);

    expect(deep).toMatchObject({ effort: 'Deep Think', json: { vendor: 'gemini', status: 'complete' } });
    expect(fast).toMatchObject({ model: '3.5 Flash-Lite', files: [{ name: 'file.pdf' }] });
    expect(next).toMatchObject({ site: 'gemini', conversationId: fast!.conversationId });
    expect((await desk.run('surf web-ai status --vendor gemini --json')).json.status).toBe('ready');
  });

  fullRun("grok's aliases, and a context package on request", async ({ world, desk }) => {
    desk.write('notes.md', 'Some notes.');
    const query = 'surf web-ai query --vendor grok --url https://grok.com/';
    const sent = await runAll(world, desk, [
      `${query} --model expert --inline-only --prompt "Reply exactly GROK_OK"`,
      `${query} --model quick --context-from-files notes.md --allow-grok-context-pack --prompt "Read."`,
    ]);

    expect(sent).toMatchObject([
      { site: 'grok', model: 'Expert' },
      {
        model: 'Fast',
        text: like(/Some notes/),
        json: { warnings: expect.arrayContaining(['grok-context-pack-not-recommended']) },
      },
    ]);
  });

  fullRun.for([
    ['gemini', '--family gpt-5.5', 'capability.unsupported'],
    ['gemini', '--effort high', 'capability.unsupported'],
    ['gemini', '--web-search', 'capability.unsupported'],
    ['grok', '--context-from-files "*.md"', 'grok.context-pack-not-allowed'],
    ['grok', '--context-transform repomix --allow-grok-context-pack', 'grok.context-pack-not-allowed'],
    ['bard', '', 'provider.runtime-disabled'],
  ])('%s refuses %s', async ([vendor, flags, errorCode], { world, desk }) => {
    const before = world.site.ledger.length;
    const { code, stderr } = await desk.run(`surf web-ai query --vendor ${vendor} ${flags} --prompt hello --json`);

    expect([code, JSON.parse(stderr).error]).toMatchObject([1, { errorCode, vendor }]);
    expect(world.site.ledger).toHaveLength(before);
  });
});
