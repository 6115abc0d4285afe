import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { sha256 } from '../../src/base/files.ts';
import { runVerification } from '../../src/compat/webgpt/verification.ts';
import { gate, isFullRun, MARKED, say, test, variants } from '../support/fixtures.ts';
import type { World } from '../support/world.ts';
import { freshImage, hashAt, zipOf } from './support.ts';

const fullTest = test.runIf(isFullRun);
const answerWith = (world: World, prompt: string, name: string, bytes: Buffer, more = {}): void =>
  world.site.script(prompt, { answer: `Here: ${world.site.products.file(name, { bytes, ...more })}` });

describe.for(variants)('on $skin with the $wire wire', (variant) => {
  test('a file is stored at capture, byte for byte, and written out and verified with no download', async ({
    world,
    prompt,
  }) => {
    world.site.set({ ...variant, copy: 'broken' });
    const bytes = zipOf({ 'data.bin': randomBytes(1_500_000) });
    answerWith(world, prompt, 'the bundle.zip', bytes);
    const { id, artifacts } = await world.ended(await world.ask(prompt));
    expect(artifacts).toMatchObject([{ name: 'the bundle.zip', type: 'application/zip', sha256: sha256(bytes) }]);

    world.site.products.offered.clear();
    const [folder, file] = [join(world.folder, id), join(id, 'artifacts/the bundle.zip')];
    await world.call('result', { id, output_dir: folder });
    expect(hashAt(world, file)).toBe(sha256(bytes));
    writeFileSync(join(world.folder, file), 'tampered');
    const { checks } = (await world.surf(['verify', folder, '--json'])).json;
    expect(checks.filter(({ ok }: any) => !ok)).toMatchObject([{ name: 'artifacts/the bundle.zip' }]);
  });

  test('images with no text are their own proof, and go to numbered files', async ({ world, prompt }) => {
    world.site.set(variant);
    const images = [freshImage(), freshImage()];
    world.site.script(prompt, { steps: images.map((bytes) => world.site.products.image({ bytes })) });
    const { json } = await world.surf(['ask', prompt, '--output-image', 'out.png', '--json']);
    expect(json).toMatchObject({ state: 'captured', proof: 'artifact', response: '', warnings: [] });
    expect([hashAt(world, 'out.png'), hashAt(world, 'out-2.png')]).toEqual(images.map(sha256));
  });
});

test('a worker killed during a download fetches it again, and sends nothing again', async ({ world, prompt }) => {
  const bytes = randomBytes(3_000_000);
  answerWith(world, prompt, 'big.bin', bytes, { stalls: [gate().opened] });
  const wasKilled = world.sabotage('after:download.piece');
  const download_dir = join(world.folder, 'killed');
  const round = await world.ended(await world.ask(prompt, { require_attachment: ['big'], download_dir }));
  expect([wasKilled(), round.state, world.sends(prompt).length]).toEqual([true, 'captured', 1]);
  // The reaper may be writing the same file, under a temporary name.
  await expect.poll(() => readdirSync(download_dir)).toEqual(['big.bin']);
  expect(hashAt(world, 'killed/big.bin')).toBe(sha256(bytes));
});

test.runIf(isFullRun)("a download keeps a copy of the user's file that it replaces", async ({ world, prompt }) => {
  answerWith(world, prompt, 'notes.txt', Buffer.from('Theirs.'));
  const download_dir = join(world.folder, 'mine');
  mkdirSync(download_dir);
  writeFileSync(join(download_dir, 'notes.txt'), 'Mine.');
  const { id } = await world.ended(await world.ask(prompt));

  for (let time = 0; time < 2; time++) await world.call('result', { id, download_dir });

  const texts = readdirSync(download_dir).map((name) => [name, readFileSync(join(download_dir, name), 'utf8')]);
  expect(Object.fromEntries(texts)).toEqual({ 'notes.txt': 'Theirs.', 'notes.txt.~1~': 'Mine.' });
});

test.runIf(isFullRun)('a zip that wraps its files in a folder passes no check', async ({ world }) => {
  const [repo, zip, log] = ['wrapped', 'wrapped.zip', 'wrapped.log'].map((name) => join(world.folder, name));
  mkdirSync(join(repo!, 'src'), { recursive: true });
  writeFileSync(zip!, zipOf({ 'solution/src/a.txt': 'new' }));

  const outcome = await runVerification(
    { zips: [zip!], command: 'true', repo, log: log! },
    new AbortController().signal,
  );

  expect(outcome).toMatchObject({ ran: false, reason: expect.stringContaining('solution/src/a.txt') });
});

test('a zip that escapes is never stored, and fails the round that needs it', async ({ world, prompt }) => {
  answerWith(world, prompt, 'evil.zip', zipOf({ '../evil': 'x' }));
  expect(await world.ended(await world.ask(prompt, { require_attachment: ['*.zip'] }))).toMatchObject({
    error: { code: 'artifact_refused' },
    artifacts: [],
    partial_response: expect.stringContaining('evil.zip'),
  });
});

fullTest(
  'a download that fails is a warning or, if it is needed, a failure that recover mends',
  async ({ world, prompt }) => {
    const bytes = randomBytes(200_000);
    answerWith(world, prompt, 'late.bin', bytes, { status: 404 });
    const [spare, needed] = await Promise.all([world.ask(prompt), world.ask(prompt, { require_attachment: ['late'] })]);
    expect(await world.ended(spare)).toMatchObject({
      state: 'captured',
      warnings: [expect.stringContaining('HTTP 404')],
    });
    expect((await world.ended(needed)).error?.code).toBe('download_failed');
    world.site.products.file('late.bin', { bytes, stalls: ['cut'] });
    await world.call('recover', { id: needed });
    expect(await world.ended(needed)).toMatchObject({ state: 'captured', artifacts: [{ sha256: sha256(bytes) }] });
    expect(world.sends(prompt)).toHaveLength(2);
  },
);

fullTest("an earlier turn's image is not this round's", async ({ world, prompt }) => {
  const { id } = world.site.seed([
    { prompt: 'Draw', updates: [world.site.products.image(), { kind: 'end', how: 'stop' }] },
  ]);
  const output_image = join(world.folder, 'stale.png');
  const round = await world.ended(await world.ask(prompt, { url: `https://chatgpt.com/c/${id}`, output_image }));
  expect([round.error?.code, existsSync(output_image)]).toEqual(['artifact_missing', false]);
});

fullTest(
  'an image beside text is kept too, and results need no browser; retention takes the bytes',
  async ({ ownWorld, prompt }) => {
    const world = await ownWorld();
    const bytes = freshImage();
    world.site.script(prompt, { steps: [world.site.products.image({ bytes }), say('Drawn.'), MARKED] });
    const { id, proof } = await world.ended(await world.ask(prompt));
    world.signal('browser', 'SIGKILL');
    expect((await world.surf(['result', id, '--output-dir', 'kept'])).code).toBe(0);
    expect([proof, hashAt(world, 'kept/artifacts/image-1.png')]).toEqual(['sentinel', sha256(bytes)]);
    expect((await world.surf(['verify', 'kept'])).code).toBe(0);

    const blob = join(world.paths.blobs, sha256(bytes));
    utimesSync(blob, 0, 0);
    await world.surf(['down']);
    await world.surf(['reap']);
    expect(existsSync(blob)).toBe(true);
    await world.surf(['down']);
    await world.surf(['up'], { env: { SURF_RETENTION_DAYS: '0.00000001' } });
    await expect.poll(() => existsSync(blob)).toBe(false);
  },
);

describe('WebGPT', () => {
  async function submit(world: World, prompt: string, ...flags: string[]) {
    const folder = join(world.folder, prompt);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'in.md'), prompt);
    const { code } = await world.surf(
      ['webgpt.submit', '--input', 'in.md', '--output', 'out.md', '--create-tab', ...flags],
      { cwd: folder },
    );
    return { code, folder, meta: JSON.parse(readFileSync(join(folder, 'out.md.meta.json'), 'utf8')) };
  }

  test('a missing file is asked for once, verified over a copy of the repository, and can be fetched again', async ({
    world,
    prompt,
  }) => {
    const bytes = zipOf({ 'src/a.txt': 'new' });
    const repo = join(world.folder, 'repo');
    mkdirSync(join(repo, 'src'), { recursive: true });
    for (const name of ['a', 'b']) writeFileSync(join(repo, `src/${name}.txt`), 'old');
    answerWith(world, 'Your answer has no file', 'solution.zip', bytes);
    const before = world.site.ledger.length;
    const { code, meta, folder } = await submit(
      world,
      prompt,
      '--auto-download',
      'solution.zip',
      '--verify-cmd',
      'cat src/*',
      '--repo',
      repo,
    );
    expect([code, meta.status, meta.verification.passed]).toEqual([0, 'completed', true]);
    expect(hashAt(world, join(folder, 'solution.zip'))).toBe(sha256(bytes));
    expect([meta.verification.log, join(repo, 'src/a.txt')].map((file) => readFileSync(file, 'utf8'))).toEqual([
      'newold',
      'old',
    ]);

    rmSync(join(folder, 'solution.zip'));
    const fetched = await world.surf([
      'webgpt.download',
      '--match',
      'solution.zip',
      '--tab-id',
      String(meta.controlled_tab_id),
      '--output',
      'again.zip',
    ]);
    expect([fetched.stderr, fetched.code]).toEqual([expect.any(String), 0]);
    expect([hashAt(world, 'again.zip'), world.site.ledger.length - before]).toEqual([sha256(bytes), 2]);
  });

  fullTest('a required file is not asked for, and a check that cannot run says so', async ({ world, prompt }) => {
    const before = world.site.ledger.length;
    const { code, meta } = await submit(
      world,
      prompt,
      '--require-attachment',
      'a.zip',
      '--auto-download',
      'a.zip',
      '--verify-cmd',
      'true',
    );
    expect([code, world.site.ledger.length - before]).toEqual([1, 1]);
    expect(meta).toMatchObject({ failure: 'missing_webgpt_download_artifact', verification: { ran: false } });
  });

  fullTest("a name of the page's choosing replaces no file of the person's", async ({ world, prompt }) => {
    const link = world.site.products.file('notes.txt', { bytes: Buffer.from('Theirs.') });
    world.site.script(prompt, { answer: link.replace('[notes.txt]', '[patch]') });
    mkdirSync(join(world.folder, prompt));
    writeFileSync(join(world.folder, prompt, 'notes.txt'), 'Mine.');
    const { code, folder } = await submit(world, prompt, '--auto-download', 'patch');
    expect([code, readFileSync(join(folder, 'notes.txt'), 'utf8')]).toEqual([1, 'Mine.']);
  });

  fullTest('a check that fails, fails the command', async ({ world, prompt }) => {
    answerWith(world, prompt, 'a.zip', zipOf({ a: 'a' }));
    const { code, meta } = await submit(world, prompt, '--auto-download', 'a.zip', '--verify-cmd', 'exit 7');
    expect([code, meta.failure, meta.verification.exit_code]).toEqual([1, 'verify_command_failed', 7]);
  });
});
