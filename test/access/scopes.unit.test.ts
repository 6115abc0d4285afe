import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { compatCommands } from '../../src/compat/index.ts';
import { allFieldsOf } from '../../src/contract/describe.ts';
import { allCommands, commands } from '../../src/contract/index.ts';
import { needsOf, type Declared } from '../../src/contract/needs.ts';
import { build, scopes } from '../../src/contract/protocol.ts';
import { identify } from '../../src/daemon/caller-checks.ts';
import { scopeFor } from '../../src/home/access/scope.ts';
import { parseAndPrepareRun } from '../../src/workflows/index.ts';

const root = mkdtempSync(join(tmpdir(), 'surf-scopes-'));
const folder = join(root, 'staging');
mkdirSync(folder);
symlinkSync(root, join(folder, 'link'));
afterAll(() => rmSync(root, { recursive: true }));

function scopeOf(command: Declared, input = {}) {
  const needed = needsOf(command, input).map((need) => scopeFor(need, folder));
  return scopes.findLast((scope) => needed.includes(scope));
}
const words = (text: string): string[] => text.trim().split(/\s+/).toSorted();
const namesWith = (scope: string): string[] =>
  [...allCommands, ...compatCommands].flatMap((one) => (scopeOf(one) === scope ? one.name : [])).toSorted();

test('every command needs full, but for these', () => {
  expect(namesWith('read')).toEqual(
    words(`status show result watch evidence artifact rounds runs overview providers models profiles activity
      rounds.preview rounds.labels
      batches batch.rows batch.sheet batch.status batch.result
      threads thread resolve panel.status panel.result panel.watch workflow.status workflow.show workflow.result workflow.watch
      workflow.schedules workflow.list workflow.info workflow.validate workflow.schema
      playbook.list playbook.show playbook.ops
      tab.list tab.current tab.named tab.groups tab.text focus.state session.list session.info window.list frame.list
      read search screenshot page.text page.table page.markdown page.html page.state page.readiness scroll.info dialog.info
      wait wait.ready wait.element wait.text wait.url wait.load wait.network wait.dom wait.pixels
      element.find element.test page.observe semantic.find semantic.verify semantic.filter
      fetch research.plan research.normalize-results research.enrich-fetch research.browse-plan`),
  );
  expect(namesWith('rounds')).toEqual(
    words(`ask follow follow.plan cancel retry recover resend collected extract download sources stash rounds.save rounds.keyed
      batch.ask batch.cancel batch.retry workflow.trigger workflow.pause workflow.unpause
      panel.ask panel.follow panel.cancel panel.collected do use resume workflow.cancel workflow.unschedule web.search`),
  );
});

test("a path on the host needs full in every field of every command, and one in the credential's folder adds nothing", () => {
  const pathFields = allCommands.flatMap((command) =>
    Object.entries(allFieldsOf(command)).flatMap(([field, { path }]) => (path ? { command, field } : [])),
  );
  expect(pathFields.length).toBeGreaterThan(50);
  for (const { command, field } of pathFields) {
    const outside = [join(root, 'a'), `${folder}/../a`, `${folder}-other/a`, join(folder, 'link/a'), 'a', '-'];
    for (const path of outside) expect(scopeOf(command, { [field]: path }), `${command.name} ${path}`).toBe('full');
    expect(scopeOf(command, { [field]: join(folder, 'new/a') }), `${command.name} ${field}`).toBe(scopeOf(command));
  }
});

test.for<[keyof typeof commands, object]>([
  ['ask', { files: ['src'] }],
  ['ask', { repomix: true }],
  ['ask', { with_url: ['file:///notes.txt'] }],
  ['ask', { allow_private: true }],
  ['ask', { otherwise: { remember: '/notes.txt' } }],
  ['ask', { file_set: { format: 'webgpt', options: {} } }],
  ['result', { allow_private_sources: true }],
  ['read', { reveal: true }],
  ['read', { find: 'the Save button' }],
  ['screenshot', { full_page: true }],
  ['fetch', { url: [' FILE:///notes.txt'] }],
  ['fetch', { url: ['javascript:1'] }],
  ['fetch', { allow_private: true }],
])('%s with %j needs full', ([name, input]) => expect(scopeOf(commands[name], input)).toBe('full'));

test('a limited caller brings no setting that names an address, and cannot trade its credential for another', () => {
  const credential = { label: 'laptop', scope: 'rounds' } as const;
  const settings = { SURF_PROFILE: 'work', SURF_SEARXNG_URL: 'https://search.example', SURF_WEBHOOK_SECRET: 'guess' };
  const warnings: string[] = [];

  const caller = identify({ build, settings, credential, actsFor: { label: 'me', scope: 'full' } }, (warning) =>
    warnings.push(warning),
  );

  expect(caller).toEqual({ build, credential, settings: { SURF_PROFILE: 'work' } });
  expect(warnings).toHaveLength(2);
});

test.for([
  { workflow: join(root, 'flow.json') },
  { workflow: '../flow.yaml', folder },
  { workflow: '-' },
  { file: join(root, 'flow.json') },
  { definition: { steps: [{ workflow: join(root, 'flow.json') }] } },
  { definition: { args: { docs: { type: 'files' } }, steps: [{ sleep: 1 }] }, args: { docs: `${root}/*` } },
])("a limited caller's workflow is compiled from none of the host's files: %j", async (given) => {
  const asker = { home: join(root, 'home'), credential: { label: 'laptop', scope: 'rounds', folder } as const };

  await expect(parseAndPrepareRun('do', given, asker)).rejects.toMatchObject({ code: 'out_of_scope' });
});
