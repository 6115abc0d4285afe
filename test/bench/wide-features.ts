import { execFileSync } from 'node:child_process';
import { randomBytes, randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { MAX_ENDED_IN_REDIS } from '../../src/store/archive-write.ts';
import { keys } from '../../src/store/keys.ts';
import type { Web } from '../browser/web.ts';
import type { World } from '../support/world.ts';
import { eventually } from './measure.ts';
import { storeCopies } from './scale.ts';
import { INTERFACES, type InterfaceName } from './wide-interfaces.ts';

/** One command, and what its output must have. An input that is a function is made anew for each run. */
export interface Trial {
  command: string;
  input: Record<string, unknown> | ((via: InterfaceName) => Record<string, unknown>);
  expects: RegExp;
}

export interface Feature {
  name: string;
  /** A small input, and one of ten times the usual. */
  sizes?: [number, number];
  unit?: string;
  /** The interfaces that do not offer it. */
  lackedBy?: InterfaceName[];
  prepare(size: number, scene: { world: World; web: Web }): Trial | Promise<Trial>;
}

/** Rounds for this site stay queued. */
export const PAUSED_SITE = 'kimi';
const QUEUED = { provider: PAUSED_SITE, detach: true };
const IN_CALLER: InterfaceName[] = ['HTTP', 'Typed client'];
const IN_TERMINAL: InterfaceName[] = ['MCP', ...IN_CALLER];

const trial = (command: string, input: Trial['input'], expects: RegExp): Trial => ({ command, input, expects });
const times = <Item>(count: number, make: (number: number) => Item): Item[] =>
  Array.from({ length: count }, (_, number) => make(number));
/** About so many kilobytes of prose, in paragraphs. */
const prose = (kilobytes: number): string =>
  times(kilobytes * 4, (number) => `Part ${number}. ${'The tide comes in, and goes out again. '.repeat(6)}End.`).join(
    '\n\n',
  );

function write({ folder }: World, name: string, content: string | Buffer): string {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

/** A prompt to which every site gives this answer. */
function answeredWith({ site }: World, answer: string): string {
  const prompt = `Question ${randomUUID()}.`;
  site.script(prompt, { answer });
  return prompt;
}

const roundWith = async (world: World, answer: string): Promise<string> =>
  (await world.ended(await world.ask(answeredWith(world, answer)))).id;

/** The input of a round whose prompt and answer each have so many kilobytes. */
const exchangeOf = (world: World, size: number) => ({
  prompt: `${answeredWith(world, `${prose(size)} Finis.`)}\n\n${prose(size)}`,
  again: true,
});

function contextOf(world: World, files: number) {
  times(files, (number) => write(world, `code-${files}/part-${number % 10}/file-${number}.md`, prose(4)));
  return { prompt: 'Review this.', files: ['**/*.md'], files_root: join(world.folder, `code-${files}`), again: true };
}

/** The input of a batch that has not been asked before. */
function sheetOf(world: World, rows: number) {
  const name = randomUUID();
  const batch = write(world, `${name}.csv`, `topic\n${times(rows, (number) => `${name} ${number}`).join('\n')}\n`);
  return { prompt: 'Describe %{topic}.', batch, output: join(world.folder, `${name}.out.csv`) };
}

const rounds: Feature[] = [
  {
    name: '`ask`, to its answer',
    sizes: [1, 100],
    unit: 'KB each way',
    prepare: (size, { world }) => trial('ask', exchangeOf(world, size), /Finis/),
  },
  {
    name: '`follow`, to its answer',
    sizes: [1, 100],
    unit: 'KB each way',
    async prepare(size, { world }) {
      const ids = new Map<InterfaceName, string>();
      for (const via of INTERFACES) ids.set(via, await roundWith(world, 'Yes.'));
      return trial('follow', (via) => ({ id: ids.get(via), ...exchangeOf(world, size) }), /Finis/);
    },
  },
  {
    name: '`ask`, a panel of two',
    sizes: [1, 100],
    unit: 'KB each way',
    prepare: (size, { world }) =>
      trial('ask', { ...exchangeOf(world, size), provider: 'chatgpt,claude' }, /Finis[^]+Finis/),
  },
  {
    name: '`ask --schema`',
    sizes: [10, 1000],
    unit: 'items',
    prepare(size, { world }) {
      const schema = { type: 'array', items: { type: 'object', required: ['name'] } };
      const file = write(world, 'schema.json', JSON.stringify(schema));
      const items = JSON.stringify(times(size, (number) => ({ name: `item-${number}` })));
      const prompt = answeredWith(world, `\`\`\`json\n${items}\n\`\`\``);
      const input = (via: InterfaceName) => ({
        prompt,
        again: true,
        schema: via === 'CLI' || via === 'Remote' ? file : schema,
      });
      return trial('ask', input, new RegExp(`"name": ?"item-${size - 1}"`));
    },
  },
  {
    name: '`ask --batch`, to its end',
    sizes: [2, 30],
    unit: 'rows',
    prepare: (size, { world }) => trial('ask', () => sheetOf(world, size), new RegExp(`"answered":${size}\\b`)),
  },
  {
    name: '`ask --detach`',
    sizes: [1, 100],
    unit: 'KB',
    prepare: (size) => trial('ask', { prompt: prose(size), again: true, ...QUEUED }, /"queued"/),
  },
  {
    name: '`ask --detach --file`',
    sizes: [10, 10_000],
    unit: 'KB',
    prepare(size, { world }) {
      const file = () => [write(world, 'scan.bin', randomBytes(size * 1024))];
      return trial('ask', () => ({ prompt: 'Read this.', file: file(), ...QUEUED }), /"queued"/);
    },
  },
  {
    name: '`ask --detach --files`',
    sizes: [5, 500],
    unit: 'files',
    lackedBy: ['HTTP'],
    prepare: (size, { world }) => trial('ask', { ...contextOf(world, size), ...QUEUED }, /"queued"/),
  },
  {
    name: '`ask --dry-run --files`',
    sizes: [5, 500],
    unit: 'files',
    lackedBy: IN_CALLER,
    prepare: (size, { world }) =>
      trial('ask', { ...contextOf(world, size), dry_run: true }, new RegExp(`file-${size - 1}\\.md`)),
  },
  {
    name: '`result`',
    sizes: [1, 200],
    unit: 'KB',
    prepare: async (size, { world }) =>
      trial('result', { id: await roundWith(world, `${prose(size)} Finis.`) }, /Finis/),
  },
  {
    name: '`apply --dry-run`',
    sizes: [1, 50],
    unit: 'files',
    lackedBy: ['HTTP'],
    async prepare(size, { world }) {
      const directory = join(world.folder, `repository-${size}`);
      const patches = times(size, (number) => {
        write(world, `repository-${size}/file-${number}.txt`, 'one\ntwo\n');
        return `--- a/file-${number}.txt\n+++ b/file-${number}.txt\n@@ -1,2 +1,2 @@\n one\n-two\n+three\n`;
      });
      execFileSync('git', ['init', '--quiet', directory]);
      const id = await roundWith(world, `\`\`\`diff\n${patches.join('')}\`\`\``);
      return trial('apply', { id, directory, dry_run: true }, new RegExp(`file-${size - 1}\\.txt`));
    },
  },
  {
    name: '`thread`',
    sizes: [2, 50],
    unit: 'turns',
    async prepare(size, { world }) {
      let id = await world.ask(`Turn 1 of ${size}.`);
      for (let turn = 2; turn <= size; turn++) ({ id } = await world.call('follow', { id, prompt: `Turn ${turn}.` }));
      await world.ended(id);
      return trial('thread', { id }, new RegExp(`You said: Turn ${size}\\.`));
    },
  },
];

/** A shop's page, with five elements for each product. It logs a line and makes a request for every tenth. */
function shop(web: Web, elements: number): string {
  const products = times(elements / 5, (number) => `<tr><td>Product ${number}<td><a href="#${number}">Details</a><td>`);
  const calls = times(elements / 50, (number) => `console.log('Line ${number}'); fetch('/api?call=${number}');`);
  web.page('', '/api');
  return web.page(`<title>Shop</title><h1>Shop</h1><label>Coupon <input id="coupon"></label>
    <button onclick="this.textContent = 'Checkout ' + record.push(1)">Checkout</button>
    <table><tr><th>Name<th>Link<th>Note${products.join('')}</table><script>${calls.join('')}</script>`);
}

/** A command on that page, which is open in the tab that a session names. */
const onPage = (
  command: string,
  input: (url: string) => object,
  expects: RegExp,
  name = `\`${command}\``,
): Feature => ({
  name,
  sizes: [100, 10_000],
  unit: 'elements',
  async prepare(size, { world, web }) {
    const url = shop(web, size);
    const { id: tab_id } =
      (await world.call('tab.list')).find(({ title }: { title: string }) => title === 'Shop') ??
      (await world.call('tab.new', { url }));
    await world.call('go', { tab_id, url });
    return trial(command, { tab_id, ...input(url) }, expects);
  },
});

const browser: Feature[] = [
  onPage('go', (url) => ({ url }), /"succeeded"/),
  onPage('read', () => ({}), /Checkout/),
  onPage('page.text', () => ({}), /Product 9/),
  onPage('page.markdown', () => ({}), /Product 9/),
  onPage('page.table', () => ({ selector: 'table' }), /Product 9/),
  onPage('search', () => ({ term: 'Product 19' }), /Product 19/),
  onPage('screenshot', () => ({}), /png|jpe?g/),
  onPage('perceive', () => ({}), /Checkout/),
  onPage('semantic.find', () => ({ query: 'the checkout button' }), /Checkout/),
  onPage('click', () => ({ selector: 'button' }), /Checkout \d/),
  onPage('type', () => ({ selector: '#coupon', text: 'SPRING', clear: true }), /Coupon/),
  onPage('js', () => ({ code: 'document.title + document.links.length' }), /Shop\d/),
  onPage('console', () => ({}), /Line \d/),
  onPage('network', () => ({}), /call=\d/),
  onPage('use', () => ({ playbook: 'page', op: 'read', again: true }), /Checkout/, '`use`, a playbook'),
];

const pipeOf = (steps: number, step: string) => ({ workflow: times(steps, () => step).join(' | '), again: true });

const onBlankPage = (name: string, sizes: Feature['sizes'], flags = {}): Feature => ({
  name,
  sizes,
  unit: 'steps',
  async prepare(size, { world }) {
    const { id: tab_id } = await world.call('tab.new', {});
    return trial('do', { ...pipeOf(size, 'js 6*7070'), tab_id, ...flags }, /42420/);
  },
});

const others: Feature[] = [
  onBlankPage('`do`, browser steps 100 ms apart', [2, 20]),
  { ...onBlankPage('`do --step-delay 0`', [2, 200], { step_delay: 0 }), lackedBy: ['MCP'] },
  {
    name: '`do`, steps that need no engine',
    sizes: [1, 20],
    unit: 'steps',
    prepare: (size) => trial('do', pipeOf(size, 'workflow.list'), /review-loop/),
  },
  {
    name: '`workflow.list`',
    sizes: [1, 100],
    unit: 'files',
    lackedBy: IN_CALLER,
    prepare(size, { world }) {
      const flow = `description: Read a page\nsteps:\n${'  - { tool: page.text }\n'.repeat(10)}`;
      times(size, (number) => write(world, `.surf/workflows/flow-${number}.yaml`, flow));
      return trial('workflow.list', {}, new RegExp(`flow-${size - 1}`));
    },
  },
  {
    name: '`fetch`',
    sizes: [10, 1000],
    unit: 'KB',
    lackedBy: IN_CALLER,
    prepare(size, { web }) {
      const url = web.page(`<title>Tides</title><article><p>${prose(size).replaceAll('\n\n', '<p>')}</article>`);
      return trial('fetch', { url, allow_private: true }, /The tide comes in/);
    },
  },
  { name: '`providers`', prepare: () => trial('providers', {}, /perplexity/) },
  { name: '`config`', lackedBy: IN_TERMINAL, prepare: () => trial('config', {}, /SURF_LISTEN|listen/) },
  { name: '`doctor`', lackedBy: IN_TERMINAL, prepare: () => trial('doctor', {}, /"ok": ?true/) },
  {
    name: "The MCP server's start",
    lackedBy: ['CLI', ...IN_CALLER, 'Remote'],
    prepare: () => trial('mcp', {}, /surf_ask/),
  },
];

const storedIn = new Map<number, Promise<string>>();

/** Stores so many more rounds, once for each size, and gives the id of the one that they are copies of. */
async function storeRounds(world: World, count: number): Promise<string> {
  const { id, machine } = await world.status(await roundWith(world, 'Seven.'));
  await storeCopies(world, id, count, undefined, (number) => [`Name prime ${number}.`, `Lighthouse. ${prose(1)}`]);
  await eventually(async () => (await world.redis().zcard(keys.ended(machine))) <= MAX_ENDED_IN_REDIS);
  await world.call('threads');
  return id;
}

const onStore = (name: string, make: (id: string) => Trial): Feature => ({
  name,
  sizes: [10, 10_000],
  unit: 'rounds',
  async prepare(size, { world }) {
    if (!storedIn.has(size)) storedIn.set(size, storeRounds(world, size));
    return make(await storedIn.get(size)!);
  },
});

const store: Feature[] = [
  onStore('`status ID`', (id) => trial('status', { id }, /"captured"/)),
  onStore('`rounds`', () => trial('rounds', {}, /"captured"/)),
  onStore('`threads WORDS`', () => trial('threads', { search: 'lighthouse' }, /Lighthouse/)),
  {
    name: '`ask --detach --batch`',
    sizes: [10, 1000],
    unit: 'rows',
    prepare: (size, { world }) =>
      trial('ask', () => ({ ...sheetOf(world, size), ...QUEUED }), new RegExp(`"queued": ?${size}\\b`)),
  },
];

/** Those that fill the store come last. */
export const features = [...rounds, ...browser, ...others, ...store];
