import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test as browserTest, type Tab } from '../browser/support.ts';
import { startModelStandIn, type ModelCall, type ModelStandIn, type Pick } from '../support/model-stand-in.ts';
import type { World } from '../support/world.ts';

export const test = browserTest.extend<{ models: ModelStandIn }>({
  models: [
    async ({}, use) => {
      await using models = await startModelStandIn();
      await use(models);
    },
    { scope: 'file' },
  ],
});

/** The ref of the candidate that has this name. */
export const refOf = ({ state }: ModelCall, name: string): string =>
  state.candidates.find((one: { name: string }) => one.name === name)?.id;

/** A model that takes these actions in turn, as in `click:Save`, and is satisfied once the page's text has `done`. */
export function acting(actions: Pick[], done: string, more: Record<string, Pick> = {}) {
  const left = [...actions];
  return (call: ModelCall) => {
    const verdict = JSON.stringify([call.state.chunks, call.state.candidates]).includes(done);
    if (!call.questions.action) return { picks: { verdict: verdict ? 'satisfied' : 'not_satisfied', ...more } };
    const [written, probability = 0.99] = [left.shift() ?? 'stop'].flat() as [string, number?];
    const label = written.replace(/^(nav|click|fill):([^:]+)/, (_, kind, name) => `${kind}:${refOf(call, name)}`);
    return { picks: { action: [label, probability] as Pick, prerequisites: 'supported', ...more } };
  };
}

/** A model that picks the first candidate whose name is in the description, and finds every claim true. */
export const matching =
  (probability = 0.99) =>
  ({ state, questions }: ModelCall) => {
    const description = questions.target?.instructions.split('\n').at(-1) ?? '';
    const found = state.candidates.find(({ name }: { name: string }) => name && description.includes(name));
    return { picks: { target: [found?.id ?? 'none', probability] as Pick, verdict: 'satisfied' } };
  };

/** Runs a command that must succeed, and gives its JSON. */
export async function json(tab: Tab, line: string, env?: Record<string, string>): Promise<any> {
  const result = await tab.surf(`${line} --json`, { env });
  expect(result, result.stdout + result.stderr).toMatchObject({ code: 0 });
  return JSON.parse(result.stdout);
}

/** Saves a semantic workflow with these operations, and gives its path. */
export function saveFlow(
  world: World,
  operations: ({ as?: string } & Record<string, unknown>)[],
  semantic = {},
): string {
  const steps = operations.map(({ as, ...args }, index) => ({ id: `s${index + 1}`, tool: 'semantic.step', as, args }));
  const path = join(world.folder, `${crypto.randomUUID()}.json`);
  writeFileSync(path, JSON.stringify({ semantic: { version: 1, ...semantic }, steps }));
  return path;
}

export const SHOP = `<title>Shop</title>
  <nav><a href="/settings">Settings</a> <button onclick="log('export')">Export</button></nav>
  <main><h1>Blue mug</h1><p>A mug for tea.</p>
    <label>Email <input type="email" oninput="echo.textContent = 'Receipt to ' + this.value.toUpperCase()"></label>
    <p id="echo"></p>
    <label>Quantity <input value="1" oninput="log('quantity ' + this.value)"></label>
    <label><input type="checkbox" onclick="log('wrap')"> Gift wrap</label>
    <button onclick="log('add'); note.textContent = 'Added to your cart.'">Add to cart</button>
    <p id="note" role="status"></p>
    <h2>Your settings</h2><p>Settings were saved.</p>
  </main>`;
export const SETTINGS = '<title>Settings</title><h1>Settings</h1><p>Choose a theme.</p>';
