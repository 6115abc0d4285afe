import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { MAX_FILE_BYTES } from '../../src/base/limits.ts';
import { sha256 } from '../../src/base/files.ts';
import { gate, isFullRun, test, variants } from '../support/fixtures.ts';
import { usualLink, type World } from '../support/world.ts';

/** In CI the extension runs only the first test. */
const isThorough = isFullRun || usualLink === 'cdp';

function write(world: World, name: string, content: string | Buffer = randomBytes(2000)) {
  const path = join(world.folder, name);
  writeFileSync(path, content);
  return { path, name, sha256: sha256(content) };
}

const received = (world: World, prompt: string) =>
  world.sends(prompt).map(({ files }) => files.map((file) => file.sha256));

test.for(
  isFullRun
    ? variants.filter(({ skin, wire }) => wire === (skin === 'shell' ? 'delta' : 'novel'))
    : variants.slice(0, 1),
)(
  'a text, a zip and an image arrive once each, as they were at dispatch: $skin, $wire',
  async (variant, { world, prompt }) => {
    world.site.set({ ...variant, fileCardsMs: 3000 });
    const files = [
      write(world, 'notes on “the” plan, in a long name.txt', Buffer.from(`\uFEFF${prompt}\r\n`, 'utf16le')),
      write(world, 'code.zip', randomBytes(1_500_000)),
      write(world, 'photo.png'),
    ];

    const { json } = await world.surf([
      'ask',
      prompt,
      '--detach',
      '--json',
      ...files.flatMap(({ name }) => ['--file', name]),
    ]);
    for (const { path } of files) rmSync(path);

    expect(await world.ended(json.id)).toMatchObject({
      state: 'captured',
      attachments: files.map((file) => ({ name: file.name, sha256: file.sha256 })),
    });
    expect(received(world, prompt)).toEqual([files.map((file) => file.sha256)]);
  },
);

test.runIf(isThorough)(
  'a slow file is waited for, holds up nobody, and outlives a worker',
  async ({ world, prompt }) => {
    world.site.set({ uploadBusyMs: 2500 });
    const files = [write(world, 'quick.bin'), write(world, 'slow.bin')];
    const slow = gate();
    world.site.uploads.scripts.set('slow.bin', { until: slow.opened });
    const id = await world.ask(prompt, { file: files.map(({ path }) => path) });
    while ((await once(world.site.uploads.events, 'received'))[0].name !== 'slow.bin');

    expect((await world.ended(await world.ask(`Other ${prompt}`))).state).toBe('captured');
    expect(received(world, prompt)).toEqual([]);
    world.signal('worker', 'SIGKILL');
    slow.open();

    expect((await world.ended(id)).state).toBe('captured');
    expect(received(world, prompt)).toEqual([files.map((file) => file.sha256)]);
  },
);

test.runIf(isThorough).for([
  ['rejected.bin', { isRejected: true }, 'Unable to upload'],
  ['endless.bin', { until: new Promise(() => {}) }, 'not ready after 2 s'],
] as const)('nothing is sent without %s', async ([name, script, says], { world, prompt }) => {
  world.site.uploads.scripts.set(name, script);
  const env = 'until' in script ? { SURF_UPLOAD_TIMEOUT_SECONDS: '2' } : {};
  const flags = [name, 'fine.bin'].flatMap((one) => ['--file', write(world, one).path]);

  const { json } = await world.surf(['ask', prompt, '--json', ...flags], { env });

  expect(json).toMatchObject({ sent: 'no', error: { code: 'upload_failed' } });
  expect(json.error.message).toMatch(new RegExp(`${name}.*${says}`));
  expect(received(world, prompt)).toEqual([]);
});

test.runIf(isThorough).for(isFullRun ? (['delta', 'novel'] as const) : (['delta'] as const))(
  'a message that went without a file is no success, though its text names it: %s',
  async (wire, { world, prompt }) => {
    world.site.set({ wire, dropsFile: true });
    const file = [write(world, 'kept.txt').path, write(world, 'lost.txt').path];

    expect(await world.ended(await world.ask(`${prompt} See lost.txt`, { file }))).toMatchObject({
      sent: 'yes',
      error: { code: 'attachment_not_proven', message: expect.stringMatching(/show: lost.txt.$/) },
    });
  },
);

test.runIf(isThorough).for(isFullRun ? (['uploaded', 'typed'] as const) : (['typed'] as const))(
  "nothing is sent if another file's card takes the place of ours, once %s",
  async (swapsFile, { world, prompt }) => {
    world.site.set({ swapsFile });

    const round = await world.ended(await world.ask(prompt, { file: [write(world, 'ours.txt').path] }));

    expect(round).toMatchObject({ sent: 'no', error: { code: 'upload_failed' } });
    expect(received(world, prompt)).toEqual([]);
  },
);

test.runIf(isThorough)('a rollover carries the earlier prompts, answers and files', async ({ world, prompt }) => {
  const [design, patch] = [write(world, 'design.md'), write(world, 'fix.patch')];
  const { id } = await world.ended(await world.ask(prompt, { file: [design.path] }));
  world.site.conversations.get(world.sends(prompt)[0]!.conversationId)!.isFull = true;

  const child = await world.call('follow', { id, prompt: `More ${prompt}`, file: [patch.path] });

  expect(await world.ended(child.id)).toMatchObject({ state: 'captured', rollover: {} });
  const [transcript, ...others] = world.sends(`More ${prompt}`)[0]!.files;
  expect(transcript!.text).toContain(`Attached: design.md\n\n${prompt}\n\n## Assistant\n\nYou said: ${prompt}`);
  expect(others.map((file) => file.sha256)).toEqual([design.sha256, patch.sha256]);
});

test.runIf(isThorough)('a file that cannot go is refused by name, and nothing is queued', async ({ world, prompt }) => {
  mkdirSync(join(world.folder, 'folder'));
  truncateSync(write(world, 'huge.bin').path, MAX_FILE_BYTES + 1);
  write(world, 'empty.txt', '');
  const [before, fine] = [await world.call('rounds', { summary: true }), write(world, 'fine.txt').path];

  for (const [name, refusal] of [
    ['absent.txt', /input_unreadable.*absent.txt.*no such file/],
    ['folder', /input_unreadable.*folder.*is a folder/],
    ['empty.txt', /input_unreadable.*empty.txt.*empty/],
    ['huge.bin', /file_too_large.*huge.bin.*50 MB/],
    ['../../dev/zero', /input_unreadable.*zero/],
  ] as const)
    await expect(world.ask(prompt, { file: [fine, join(world.folder, name)] })).rejects.toThrow(refusal);
  await expect(world.ask(prompt, { file: 'abcdefghijk'.split('') })).rejects.toThrow('at most 10 files');
  expect(await world.surf(['ask', prompt, '--file', 'huge.bin'])).toMatchObject({ code: 2, stdout: '' });

  expect((await world.call('rounds', { summary: true })).total).toBe(before.total);
});

test.runIf(isThorough)('a secret is uploaded by no route unless it is allowed', async ({ world, prompt }) => {
  const [secret, input] = [write(world, 'deploy.pem'), write(world, 'secret-request.md', prompt)];
  const link = join(world.folder, 'harmless.txt');
  symlinkSync(secret.path, link);

  const refused = await Promise.all([
    world.surf(['ask', prompt, '--file', link]),
    world.surf(['webgpt.submit', '--input', input.path, '--output', 'no.md', '--attach-file', secret.name]),
  ]);
  for (const { stderr } of refused) expect(stderr).toContain('[sensitive_blocked]');
  await expect(world.ask(prompt, { file: [secret.path] })).rejects.toThrow('sensitive_blocked');

  await world.ended(await world.ask(prompt, { file: [secret.path], allow_sensitive: true }));
  expect(received(world, prompt)).toEqual([[secret.sha256]]);
});

test.runIf(isFullRun)(
  'a backup holds the files, and retention takes them with their rounds',
  async ({ world, ownWorld, prompt }) => {
    const file = write(world, 'kept.bin', randomBytes(2_000_000));
    await world.ended(await world.ask(prompt, { file: [file.path] }));
    const backup = join(world.folder, 'backup.jsonl');
    await world.call('backup', { file: backup });
    const damaged = write(world, 'damaged.jsonl', readFileSync(backup, 'utf8').replace('"base64":"', '"base64":"AAAA'));
    const heir = await ownWorld();
    const blob = join(heir.paths.blobs, file.sha256);

    await expect(heir.call('restore', { file: damaged.path })).rejects.toThrow('is damaged');
    await heir.call('restore', { file: backup });
    expect(sha256(readFileSync(blob))).toBe(file.sha256);

    const stray = join(heir.paths.blobs, 'draft-abandoned');
    writeFileSync(stray, '');
    for (const path of [blob, stray]) utimesSync(path, 0, 0);
    await heir.surf(['down']);
    await heir.surf(['up']);
    await expect.poll(() => existsSync(stray)).toBe(false);
    expect(existsSync(blob)).toBe(true);

    await heir.surf(['down']);
    await heir.surf(['up'], { env: { SURF_RETENTION_DAYS: '0.00001' } });
    await expect.poll(() => existsSync(blob)).toBe(false);
  },
);

test.runIf(isThorough)('webgpt.submit attaches its files, and asks for Pro unless told', async ({ world, prompt }) => {
  const [input, bundle] = [write(world, 'request.md', prompt), write(world, 'bundle.zip')];
  const flags = ['--input', input.path, '--output', 'out.md', '--attach-file', bundle.name, '--create-tab'];

  expect((await world.surf(['webgpt.submit', ...flags])).code).toBe(0);

  expect(world.sends(prompt)).toMatchObject([{ model: 'gpt-5-6-pro', files: [{ sha256: bundle.sha256 }] }]);
  expect(JSON.parse(readFileSync(join(world.folder, 'out.md.meta.json'), 'utf8'))).toMatchObject({
    requested_reasoning: 'pro',
    selected_reasoning: 'pro',
    attachments: [{ name: 'bundle.zip' }],
  });
});
