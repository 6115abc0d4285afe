import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { test, type Tab, type Web } from '../browser/support.ts';
import { saveFile } from './support.ts';

/* The manual's examples, with example.com as a page on loopback: a test browser reaches no other host. */

const LOGIN = `<form onsubmit="log([email.value, password.value]); return false">
  <input id="email" name="email"><input id="password" name="password" type="password"><button type="submit">Sign in</button></form>`;
const BUTTONS = [1, 2, 3, 4, 5, 6]
  .map((n) => `<button onclick="log(${n}); if (record.length > 8) done = true">B${n}</button>`)
  .join('');

const LOGIN_FLOW = `{
"name": "Login Flow",
"description": "Automate login process",
"args": {
"email": { "required": true },
"password": { "required": true },
"url": { "default": "https://example.com/login" }
},
"steps": [
{ "tool": "navigate", "args": { "url": "%{url}" } },
{ "tool": "type", "args": { "text": "%{email}", "selector": "input[name=email]" } },
{ "tool": "type", "args": { "text": "%{password}", "selector": "input[name=password]" } },
{ "tool": "click", "args": { "selector": "button[type=submit]" } },
{ "tool": "screenshot", "args": {}, "as": "result" }
]
}`;

const LOOPS = `{
"steps": [
// Capture step output for later use
{ "tool": "js", "args": { "code": "return [1,2,3]" }, "as": "items" },
// Fixed iterations
{ "repeat": 5, "steps": [
{ "tool": "click", "args": { "ref": "e5" } }
]},
// Iterate over array
{ "each": "%{items}", "as": "item", "steps": [
{ "tool": "js", "args": { "code": "console.log('%{item}')" } }
]},
// Repeat until condition
{ "repeat": 20, "until": { "tool": "js", "args": { "code": "return done" } }, "steps": [{ "tool": "click", "args": { "ref": "e5" } }] }
]
}`;

const local = (text: string, web: Web) => text.replaceAll('https://example.com', web.origin);

async function succeeds(tab: Tab, args: string[]) {
  const result = await tab.surf(args);
  expect(result, result.stderr).toMatchObject({ code: 0 });
  return result;
}

test('go, click e5 and screenshot', async ({ open, web }) => {
  web.page(BUTTONS, '/');
  const tab = await open('');

  const { stdout } = await succeeds(tab, ['do', local('go "https://example.com" | click e5 | screenshot', web)]);

  expect(await tab.record()).toEqual([5]);
  expect(existsSync(/\/\S+\.png/.exec(stdout)![0])).toBe(true);
});

test('the login flow, as a pipe and by its name', async ({ world, open, web }) => {
  web.page(LOGIN, '/login');
  const tab = await open('');
  const pipe =
    'go "https://example.com/login" | type "user@example.com" --selector "#email" | type "pass" --selector "#password" | click --selector "button[type=submit]"';
  await succeeds(tab, ['do', local(pipe, web)]);
  expect(await tab.record()).toEqual([['user@example.com', 'pass']]);

  saveFile(world, '.surf/workflows/my-workflow.json', local(LOGIN_FLOW, web));
  const { json } = await succeeds(tab, [
    'do',
    'my-workflow',
    '--email',
    'user@example.com',
    '--password',
    'secret',
    '--json',
  ]);

  expect(await tab.record()).toEqual([['user@example.com', 'secret']]);
  expect(existsSync(json.variables.result.path)).toBe(true);
});

test('loops and step outputs', async ({ world, open }) => {
  const tab = await open(`${BUTTONS}<script>console.log = log</script>`);
  await tab.call('read');
  saveFile(world, 'loops.json', LOOPS);

  await succeeds(tab, ['do', '-f', 'loops.json', '--on-error', 'stop', '--step-delay', '0', '--no-auto-wait']);

  expect(await tab.record()).toEqual([5, 5, 5, 5, 5, '1', '2', '3', 5]);
});

test('a dry run, and the commands that list, show and check', async ({ world }) => {
  saveFile(world, '.surf/workflows/my-workflow.json', LOGIN_FLOW);
  saveFile(world, 'workflow.json', LOOPS);
  const lines = {
    'do|go "url" ¦ click e5|--dry-run': /go url\n +click e5/,
    'workflow.list': /my-workflow +project +Automate login process/,
    'workflow.info|my-workflow': /--password <string> +\(required, secret\)/,
    'workflow.validate|workflow.json': /is valid/,
    'playbook|list': /page +built-in/,
    'pb|show|page': /read \(read\)/,
    'pb|ops|page': /read +read +workflow/,
  };
  // No engine can be reached or started there.
  const env = { SURF_SOCKET: '/dev/null/surf.sock' };

  for (const [line, printed] of Object.entries(lines)) {
    const args = line.split('|').map((word) => word.replace('¦', '|'));
    expect(await world.surf(args, { env })).toMatchObject({ code: 0, stdout: expect.stringMatching(printed) });
  }
});

test('use page read --json', async ({ open }) => {
  const tab = await open('<title>Menu</title><p>Soup</p>');

  expect((await succeeds(tab, ['use', 'page', 'read', '--json'])).json.output).toEqual({
    url: tab.url,
    title: 'Menu',
    text: 'Soup',
  });
});
