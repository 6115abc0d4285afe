import type { Page } from 'playwright-core';
import { dashboardUrl } from '../support/operator.ts';
import type { World } from '../support/world.ts';
import { settledRun, startRun } from '../workflows/support.ts';
import { stageBatch, stageScene, storeLongThread } from './scene.ts';

export const looks = {
  light: { colorScheme: 'light', width: 1280 },
  dark: { colorScheme: 'dark', width: 1280 },
  narrow: { colorScheme: 'light', width: 390 },
} as const;

export type Look = keyof typeof looks;

export async function applyLook(page: Page, look: Look, height = 800): Promise<void> {
  const { colorScheme, width } = looks[look];
  await page.emulateMedia({ colorScheme });
  await page.setViewportSize({ width, height });
  await page.locator(`[data-theme=${colorScheme}]`).waitFor();
}

/** Shows every view and dialog of a new studio in turn, and calls `visit` at each. It ends by stopping the engine. */
export async function tour(world: World, page: Page, visit: (name: string) => Promise<void>): Promise<void> {
  const url = await dashboardUrl(world);
  const until = (selector: string) => page.locator(selector).first().waitFor();

  async function view(name: string, route: string, ready: string): Promise<void> {
    await page.goto('about:blank');
    await page.goto(url + route);
    await applyLook(page, 'light');
    await until(ready);
    await visit(name);
  }

  /** A dialog of the view that is showing. */
  async function dialog(name: string, opener: string | RegExp, ready = 'h2'): Promise<void> {
    await applyLook(page, 'light');
    await page.getByRole('button', { name: opener }).first().click();
    await until(`dialog ${ready}`);
    await visit(name);
    await page.keyboard.press('Escape');
  }

  await view('empty', '#/', '.counts');
  await view('no-rounds', '#/rounds', '.empty');
  await view('no-threads', '#/threads', '.empty');
  await view('no-batches', '#/batches', '.empty');
  await view('no-runs', '#/runs', '.empty');
  await view('no-such-page', '#/nowhere', '.empty');
  const { captured, parked, cooling, running } = await stageScene(world);

  await view('overview', '#/', '.counts');
  await dialog('compose', 'New round');
  await page.keyboard.press('n');
  await page.getByLabel('Prompt').fill('Which of these two designs would you ship, and why?');
  await page.getByLabel('Ask several').check();
  await page.getByRole('checkbox', { name: 'Claude' }).check();
  await page
    .getByLabel('Attach files')
    .setInputFiles(['designs.md', '.env'].map((name) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(name) })));
  await page.getByLabel('Send it anyway').waitFor();
  await page.keyboard.press('Escape');
  await dialog('compose-panel', 'New round');
  await dialog('shortcuts', 'Keyboard shortcuts');
  await view('rounds', '#/rounds', 'table');
  await view('filtered', '#/rounds?label=review', 'table');
  await dialog('on-filter', 'Cancel matching…', '.preview');
  await view('captured', `#/rounds/${captured}`, '.hljs-keyword');
  await view('running', `#/rounds/${running}`, '.markdown');
  await view('cooling', `#/rounds/${cooling}`, '.statechart');
  await view('parked', `#/rounds/${parked}`, '.statechart');
  await dialog('resend', 'Resend…');
  await dialog('cancel', 'Cancel…');
  await view('failed', '#/rounds?state=failed', 'table');
  await dialog('recover-some', 'Recover matching…', '.preview');
  await world.call('account', { action: 'pause', profile: 'personal' });
  await view('paused', `#/rounds/${cooling}`, '.notice button');
  await view('waiting', '#/rounds?waiting_for=personal/chatgpt', 'table');

  const panel = await world.ask('Is a saga worth it for three services?', {
    provider: 'claude,gemini',
    judge: 'claude',
  });
  await world.call('result', { id: panel, wait: true });
  await view('panel', `#/rounds/${panel}`, '.markdown');

  await view('threads', '#/threads', 'table');
  await view('search', '#/threads?text=outbox+event', 'mark');
  await view('thread', `#/threads/${captured}`, '.hljs-keyword');
  await dialog('delete-thread', 'Delete…');
  await view('thread-running', `#/threads/${running}`, '.markdown');
  await view('thread-parked', `#/threads/${parked}`, '.notice');
  await view('thread-panel', `#/threads/${panel}`, '.markdown');
  await view('thread-long', `#/threads/${(await storeLongThread(world, 40))[0]}`, '.turn:nth-child(40) .hljs-keyword');

  const batch = await stageBatch(world);
  await view('batches', '#/batches', 'table');
  await view('batch', `#/batches/${batch}`, 'main:has(.notice) table');
  await dialog('ask-failed-again', 'Ask the failed again…');
  await dialog('cancel-batch', 'Cancel…');

  const run = await startRun(world, { name: 'Weekly digest', steps: [{ sleep: '1ms' }, { approve: 'Send it?' }] });
  await settledRun(world, run);
  const definition = { name: 'Morning summary', steps: [{ sleep: 0 }] };
  await world.call('do', { definition, cron: '0 7 29 2 *', timezone: 'Europe/Paris', label: 'morning' });
  await view('runs', '#/runs', '[aria-label=Schedules] button');
  await dialog('remove-schedule', 'Remove…');
  await view('run', `#/runs/${run}`, '.decision');
  await dialog('cancel-run', 'Cancel…');
  const mistyped = await startRun(world, { name: 'Tally', steps: [{ set: { sums: {} } }, { yield: '%{sums.totl}' }] });
  await view('failed-run', `#/runs/${mistyped}`, '.decision');
  await dialog('skip-step', 'Skip the step…');
  const review = { input: '## Review\n\n- Add an **index**\n- Mind the `lock`\n\nWhat has changed?', timeout: '2h' };
  await view('question', `#/runs/${await startRun(world, { name: 'Review', steps: [review] })}`, '.decision li');
  const asking = { tool: 'ask', args: { prompt: 'Sum up the week', provider: 'claude', profile: 'studio' } };
  await view('held-run', `#/runs/${await startRun(world, { name: 'Summary', steps: [asking] })}`, '.awaited button');

  world.site.set({ access: 'login' });
  const signedOut = await world.settled(await world.ask('Name three uses of a Bloom filter'));
  await view('tab', `#/tabs/${signedOut.tab_id}`, '.screen img');
  await view('signed-out', `#/rounds/${signedOut.id}`, '.evidence');
  await view('needs-you', '#/', '.attention');
  await world.surf(['down']);
  await until('.outage');
  await visit('disconnected');
}
