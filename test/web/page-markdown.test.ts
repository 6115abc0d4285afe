import { expect } from 'vitest';
import { connectMcp } from '../agents/client.ts';
import { test } from '../browser/support.ts';
import { isFullRun } from '../support/fixtures.ts';

const PAGE = `<title>Bees</title><style>.gone { display: none } .unseen { visibility: hidden }</style>
  <nav><a href="/">Home</a> <a href="/shop">Shop</a></nav>
  <main>
    <h1>Bees</h1>
    <p>${'Bees live in hives, and they make honey from the nectar of flowers. '.repeat(6)}<a href="more">More</a></p>
    <p class="gone">Not displayed</p><p class="unseen">Not visible</p>
    <div id="card"><template shadowrootmode="open"><h2>Wax</h2><p>Combs are made of <b><slot></slot></b>.</p></template>beeswax<i slot="none">Not slotted</i></div>
    <p class="note">First note &lt;b&gt;</p><p class="note">Second note</p><p id="late"></p>
    <input type="password" value="hunter2-secret"><p>The password is hunter2-secret</p>
  </main>
  <script>late.textContent = 'Drones do no work.'</script>`;

test('page.markdown gives the main content as it is drawn', async ({ open }) => {
  const tab = await open(PAGE);
  const textOf = async (input: object) => (await tab.call('page.markdown', input)).text;

  const { stdout } = await tab.surf('page.markdown');

  expect(stdout).toContain('## Wax\n\nCombs are made of **beeswax**.');
  expect(stdout).toContain(`[More](${tab.url}more)`);
  expect(stdout).toContain('Drones do no work.');
  expect(stdout).not.toMatch(/Not (displayed|visible|slotted)|Shop|hunter2/);
  expect(await textOf({ selector: '.note', format: 'text' })).toBe('First note <b>\n\nSecond note');
  expect(await textOf({ target: '#card', format: 'html' })).toMatch(/^(<div>)*<h2>Wax<\/h2>/);
  expect(await textOf({ query: 'drones' })).toBe('## Wax\n\nDrones do no work.');
  await expect(textOf({ query: 'wasps' })).rejects.toThrow('[no_content]');
  await expect(textOf({ selector: '.gone' })).rejects.toThrow('[selector_unmatched]');
});

test.runIf(isFullRun)('page.markdown is an MCP tool and a step', async ({ world, open }) => {
  const tab = await open(PAGE);
  const { call } = await connectMcp(world, '--tools', 'look');

  expect((await call('surf_page_markdown', { tab_id: tab.id })).texts.join()).toContain('**beeswax**');
  expect((await tab.surf(['do', 'sleep 1ms | page.markdown'])).stdout).toContain('**beeswax**');
});
