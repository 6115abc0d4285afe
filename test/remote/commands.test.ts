import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import glob from 'fast-glob';
import { expect } from 'vitest';
import { sha256 } from '../../src/base/files.ts';
import { openTab } from '../browser/support.ts';
import { startWeb } from '../browser/web.ts';
import { gate, MARKED, say, testWith } from '../support/fixtures.ts';
import { authorizedClient, listening } from '../support/remote.ts';

const test = testWith({ env: listening });

test("a round takes the client's files, and gives it the answer and the artifacts, through a cut", async ({
  world,
  prompt,
}) => {
  using client = await authorizedClient(world, 'rounds');
  const [sent, made, { open, pause }] = [randomBytes(900_000), randomBytes(900_000), gate()];
  writeFileSync(join(client.folder, 'data.bin'), sent);
  mkdirSync(join(client.folder, 'made'));
  writeFileSync(join(client.folder, 'made/made.bin'), 'Mine.');
  const link = world.site.products.file('made.bin', { bytes: made });
  world.site.script(prompt, { steps: [say(`Here: ${link}`), pause, MARKED] });

  const flags = ['--file', 'local:data.bin', '--output', 'out/answer.md', '--download-dir', 'made', '--json'];
  const asking = client.start(['ask', prompt, ...flags]);
  await expect.poll(() => world.sends(prompt).length || asking.output.stdout).toBe(1);
  client.cable.cut();
  open();
  const { json, stderr } = await asking.done;

  expect(json, stderr).toMatchObject({ state: 'captured', output: join(client.folder, 'out/answer.md') });
  expect(json.asked_by).toContain(client.label);
  expect(world.sends(prompt)).toMatchObject([{ files: [{ sha256: sha256(sent) }] }]);
  expect(readFileSync(json.output, 'utf8')).toBe(`${json.response}\n`);
  expect(sha256(readFileSync(join(client.folder, 'made/made.bin')))).toBe(sha256(made));
  expect(readFileSync(join(client.folder, 'made/made.bin.~1~'), 'utf8')).toBe('Mine.');
  await expect.poll(() => glob.sync('**', { cwd: client.staging })).toEqual([]);
  expect(existsSync(join(client.env.SURF_HOME, 'run')), 'The client has started an engine.').toBe(false);
});

test.for([
  { named: 'in its step', steps: [], download_dir: 'made/here' },
  { named: 'by a value', steps: [{ set: { place: 'here' } }], download_dir: 'made/%{place}' },
])(
  "a run's download folder, named $named, keeps a copy of the client's file",
  async ({ steps, download_dir }, { world, prompt }) => {
    using client = await authorizedClient(world);
    const file = join(client.folder, 'made/here/report-2024.md');
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, 'Mine.');
    const link = world.site.products.file('report-2024.md', { bytes: Buffer.from('New.') });
    world.site.script(prompt, { steps: [say(`Here: ${link}`), MARKED] });
    const definition = {
      steps: [...steps, { tool: 'ask', args: { prompt, download_dir, output: 'made/here/report.md' } }],
    };
    writeFileSync(join(client.folder, 'run.json'), JSON.stringify(definition));

    const run = await client.surf(['do', '--file', 'run.json']);

    expect(run.code, run.stderr).toBe(0);
    expect([file, `${file}.~1~`].map((one) => readFileSync(one, 'utf8'))).toEqual(['New.', 'Mine.']);
  },
);

test('browser commands and a workflow move files both ways, and revoking ends a command that waits', async ({
  world,
}) => {
  using client = await authorizedClient(world);
  const web = await startWeb();
  const tab = await openTab(world, web.page('<input type="file" multiple><h1>Form</h1>')).finally(() => web.close());
  const onTab = ['--tab-id', String(tab.id)];
  mkdirSync(join(client.folder, 'in'));
  writeFileSync(join(client.folder, 'in/own.txt'), 'of the client');
  writeFileSync(join(world.folder, 'host.txt'), 'of the host');

  const steps = `upload input in/own.txt,remote:${world.folder}/host.txt | page.save --output saved/page.html`;
  const run = await client.surf(['do', steps, ...onTab]);
  expect(run.code, run.stderr).toBe(0);
  const chosen = `Promise.all([...document.querySelector('input').files].map((file) => file.text()))`;
  expect(await tab.evaluate(chosen)).toEqual(['of the client', 'of the host']);
  expect(readFileSync(join(client.folder, 'saved/page.html'), 'utf8')).toContain('<h1>Form</h1>');

  const { json: picture } = await client.surf(['screenshot', '--json', ...onTab]);
  expect(picture.path).toContain(client.env.TMPDIR);
  expect(readFileSync(picture.path).toString('latin1', 1, 4)).toBe('PNG');

  const waiting = client.start(['js', 'log("begun"); await new Promise(() => {})', ...onTab]);
  await expect.poll(tab.record).toEqual(['begun']);
  await world.surf(['remote', 'revoke', client.label]);
  expect((await waiting.done).stderr).toContain('[credential_refused]');
});
