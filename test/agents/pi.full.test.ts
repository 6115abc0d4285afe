import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import glob from 'fast-glob';
import { expect } from 'vitest';
import { startWeb } from '../browser/web.ts';
import { DIST } from '../support/cli.ts';
import { MARKED, say, test } from '../support/fixtures.ts';
import { findNode, installPeer, NEEDS_NODE_24 } from '../support/peers.ts';
import type { World } from '../support/world.ts';
import { startModel, type Plan } from './stand-in-model.ts';

/* The real Pi and pi-subagents from npm, with this checkout installed as a package, in front of a stand-in model. */

const own = (name: string, input: object) => ({ name, input, isOwn: true });

async function runPi(world: World, node: string, plan: Plan) {
  const pi = installPeer('@earendil-works/pi-coding-agent@1.11.0', 'pi');
  const subagents = join(dirname(installPeer('pi-subagents@0.88.1', 'pi-subagents')), '../pi-subagents');
  using model = await startModel(plan);
  const HOME = mkdtempSync(join(world.folder, 'user-'));
  const models = [{ id: 'planned', input: ['text', 'image'] }];
  const standIn = { baseUrl: model.url, api: 'anthropic-messages', apiKey: 'stand-in', models };
  writeFileSync(join(HOME, 'models.json'), JSON.stringify({ providers: { 'stand-in': standIn } }));
  const env = {
    ...world.env,
    HOME,
    TMPDIR: HOME,
    PATH: `${dirname(node)}:${process.env.PATH}`,
    PI_CODING_AGENT_DIR: HOME,
    PI_OFFLINE: '1',
  };
  function run(...args: string[]) {
    const running = promisify(execFile)(node, [pi, ...args], { env, cwd: HOME });
    running.child.stdin!.end();
    return running;
  }
  await run('install', dirname(DIST));
  await run('install', subagents);
  const { stdout, stderr } = await run('--provider', 'stand-in', '--model', 'planned', '--print', 'Go.');
  expect([stdout.trim(), stderr]).toEqual(['Done.', '']);
  return model;
}

test('Pi drives a page and asks a question with the tools', { timeout: 600_000 }, async ({ world, prompt, skip }) => {
  const node = findNode(24) ?? skip(NEEDS_NODE_24);
  const web = await startWeb();
  using _web = { [Symbol.dispose]: () => web.close() };
  const url = web.page(
    '<input id="name"><button onclick="this.textContent = `Hi, ${name_.value}`">Greet</button><script>name_ = document.querySelector("#name")</script>',
  );
  const { id: tabId } = await world.call('tab.new', { url });
  world.site.script(prompt, { steps: [say('Seven.'), MARKED] });

  const model = await runPi(
    world,
    node,
    (shown) =>
      [
        own('surf_type', { tabId, selector: '#name', text: 'Ada' }),
        own('surf_click', { tabId, selector: 'button' }),
        own('surf_read', { tabId }),
        own('surf_screenshot', { tabId, save: false }),
        own('surf_tool', { tabId, tool: 'page.text' }),
        own('surf_oracle_ask', { prompt }),
        own('surf_oracle_result', { id: /"id":"(\w+)"/.exec(shown[5]?.text ?? '')?.[1] }),
      ][shown.length],
  );

  const [, , read, screenshot, text, , answer] = model.shown;
  expect(read!.text).toContain('button "Hi, Ada"');
  expect(screenshot!.images).toBe(1);
  expect(text!.text).toContain('Hi, Ada');
  expect(answer!.text).toContain('Seven.');
  expect(model.firstRequest).toContain('<name>surf</name>');
  expect(world.sends(prompt)).toHaveLength(1);
});

test(
  'the agent gpt-pro is a round at Pro effort, and resumes in its chat',
  { timeout: 600_000 },
  async ({ world, prompt, skip }) => {
    const node = findNode(24) ?? skip(NEEDS_NODE_24);
    // Pi puts the agent's instructions before its task.
    world.site.script('', { steps: [say('It is lucky.'), MARKED] });
    const idIn = (reply?: { text: string }) => /[\da-f]{8}-[\da-f-]{27}/.exec(reply?.text ?? '')?.[0];

    const model = await runPi(
      world,
      node,
      (shown) =>
        [
          own('subagent', { agent: 'gpt-pro', task: prompt }),
          own('bg_wait', { id: idIn(shown[0]) }),
          own('subagent', { action: 'resume', id: idIn(shown[0]), message: 'Why that one?' }),
          own('bg_wait', {}),
        ][shown.length],
    );

    const [followUp, first] = (await world.call('rounds', { limit: 2 })).rounds;
    expect(first).toMatchObject({
      model: { requested: 'gpt-6-astra' },
      effort: { requested: 'pro' },
      state: 'captured',
    });
    expect(followUp).toMatchObject({
      parent_id: first.id,
      conversation_url: first.conversation_url,
      state: 'captured',
    });
    for (const words of [prompt, 'Why that one?'])
      expect(world.site.ledger.filter(({ text }) => text.includes(words))).toHaveLength(1);
    // The site is not told of a tool that only Pi's own agents have.
    expect(world.site.ledger.at(-2)!.text).not.toContain('contact_supervisor');
    // The result file that Pi names may be gone once it is delivered, but the run's own folder stays.
    const resumedId = /Result .*: \S+\/([\da-f-]{36})\.json/.exec(model.shown[3]!.text)![1];
    const kept = glob.sync(`user-*/pi-subagents-*/*/${resumedId}/**`, { cwd: world.folder, absolute: true });
    expect(kept.map((file) => readFileSync(file, 'utf8')).join('')).toContain('It is lucky.');
  },
);
