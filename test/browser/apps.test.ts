import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { lookup } from 'mrmime';
import { expect } from 'vitest';
import { isFullRun } from '../support/fixtures.ts';
import { refIn } from './pages.ts';
import { test, type Tab, type Web } from './support.ts';

// Other people's interfaces, as npm ships them. Each task is done as an agent would: by reading, and acting on refs.

function serve(web: Web, ...files: string[]): void {
  for (const file of files)
    web.route(`/${file}`, (_, response) => {
      response.setHeader('content-type', `${lookup(file)}; charset=utf-8`);
      createReadStream(join(import.meta.dirname, '../../node_modules', file)).pipe(response);
    });
}

/** The ref of the element of this name, once the page shows it. */
async function refOf(tab: Tab, name: string): Promise<string> {
  let tree = '';
  await expect.poll(async () => (tree = (await tab.call('read', { all: true })).text)).toContain(`"${name}" [`);
  return refIn(tree, name);
}
const click = async (tab: Tab, name: string) => tab.call('click', { ref: await refOf(tab, name) });

test.runIf(isFullRun)('React: a request is filled in and sent with Swagger UI', async ({ open, web }) => {
  serve(web, 'swagger-ui-dist/swagger-ui-bundle.js', 'swagger-ui-dist/swagger-ui.css');
  const received: string[] = [];
  web.route('/pets', (request, response) => {
    received.push(`${request.method} ${request.url}`);
    response.setHeader('content-type', 'application/json').end('{"adopted":"Rex the Third"}');
  });
  const parameters = [
    { name: 'name', in: 'query', required: true, schema: { type: 'string' } },
    { name: 'kind', in: 'query', schema: { type: 'string', enum: ['cat', 'dog'] } },
  ];
  const spec = {
    openapi: '3.0.0',
    info: { title: 'Pets', version: '1' },
    paths: { '/pets': { post: { summary: 'Adopt', parameters, responses: {} } } },
  };
  const tab = await open(`<link rel="stylesheet" href="/swagger-ui-dist/swagger-ui.css"><div id="app"></div>
    <script src="/swagger-ui-dist/swagger-ui-bundle.js"></script>
    <script>SwaggerUIBundle({ dom_id: '#app', validatorUrl: null, spec: ${JSON.stringify(spec)} })</script>`);

  await tab.call('wait.ready', { text: 'Adopt' });
  await tab.call('locate.text', { text: 'Adopt', action: 'click' });
  await click(tab, 'Try it out');
  await tab.call('fill', { ref: await refOf(tab, 'name'), value: 'Rex' });
  const { matches } = await tab.call('locate.role', { role: 'combobox' });
  await tab.call('fill', { ref: matches[0].ref, value: 'dog' });
  // It takes what is typed only after a pause, and until then sends nothing.
  await expect.poll(async () => (await click(tab, 'Execute'), received.length)).toBeGreaterThan(0);
  expect(received[0]).toBe('POST /pets?name=Rex&kind=dog');
  await expect.poll(async () => (await tab.call('search', { term: 'Rex the Third' })).total).toBe(1);
});

test('Vue: two tags are searched for and chosen in vue-multiselect', async ({ open, web }) => {
  serve(
    web,
    'vue/dist/vue.global.prod.js',
    'vue-multiselect/dist/vue-multiselect.umd.min.js',
    'vue-multiselect/dist/vue-multiselect.css',
  );
  const tab = await open(`<link rel="stylesheet" href="/vue-multiselect/dist/vue-multiselect.css">
    <div id="app"><multiselect v-model="chosen" :options="options" multiple placeholder="Pick a language"></multiselect></div>
    <script src="/vue/dist/vue.global.prod.js"></script><script src="/vue-multiselect/dist/vue-multiselect.umd.min.js"></script>
    <script>
      var app = Vue.createApp({ data: () => ({ chosen: [], options: ['Elixir', 'Haskell', 'Ruby', 'Rust'] }) })
        .component('multiselect', window['vue-multiselect'].default).mount('#app');
    </script>`);

  for (const [typed, option] of [
    ['rus', 'Rust'],
    ['ask', 'Haskell'],
  ] as const) {
    const [picker] = (await tab.call('perceive')).topElements;
    await tab.call('click', { ref: picker.ref });
    await tab.call('type', { text: typed });
    await tab.call('locate.role', { role: 'option', name: option, action: 'click' });
    await expect.poll(async () => (await tab.call('read')).text).not.toContain('option "');
  }
  expect(await tab.evaluate('[...app.chosen]')).toEqual(['Rust', 'Haskell']);
});

test('a web component: an emoji is searched for and picked inside the shadow root of emoji-picker-element', async ({
  open,
  web,
}) => {
  serve(web, 'emoji-picker-element/picker.js', 'emoji-picker-element/database.js');
  const emoji = [
    ['😀', 'grinning face'],
    ['😎', 'sunglasses'],
    ['😴', 'sleeping face'],
  ].map(([symbol, annotation], order) => ({ emoji: symbol, annotation, order, group: 0, version: 1, tags: [] }));
  web.route('/emoji.json', (_, response) => response.setHeader('etag', '1').end(JSON.stringify(emoji)));
  const tab = await open(`<emoji-picker data-source="/emoji.json" emoji-version="15"></emoji-picker>
    <script type="module" src="/emoji-picker-element/picker.js"></script>
    <script>addEventListener('emoji-click', ({ detail }) => log(detail.unicode))</script>`);

  await tab.call('fill', { ref: await refOf(tab, 'Search'), value: 'sleep' });
  await expect.poll(async () => (await tab.call('read')).text).toMatch(/option ".*sleeping face/);
  await tab.call('locate.role', { role: 'option', action: 'click' });
  await expect.poll(tab.record).toEqual(['😴']);
});
