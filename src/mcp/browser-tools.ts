import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { alreadyExists, misuse } from '../base/errors.ts';
import {
  asFields,
  batchOutputsOf,
  browserCommandNamed,
  isBrowserCommand,
  textForPrograms,
} from '../contract/browser-commands.ts';
import type { Command } from '../contract/define.ts';
import { browserTopics, helpTopics } from '../contract/help-topics.ts';
import { allCommands, type CommandName } from '../contract/index.ts';
import type { SavedPicture } from '../contract/page/screenshots.ts';
import { targetFields } from '../contract/tabs/fields.ts';
import { mayRepeatAsStep } from '../contract/traits.ts';
import { wouldReplace } from '../home/outputs.ts';
import { withSurfJson } from '../home/surf-json.ts';
import { perceptionTools } from './perception-tools.ts';
import {
  defineTool,
  listingOf,
  outputFieldsOf,
  permittedInput,
  type Fields,
  type Tool,
  type ToolCall,
  type ToolResult,
} from './tool.ts';
import { fieldsOf } from '../contract/describe.ts';

/** The browser commands that get tools of their own. `surf_browser` reaches the rest without lengthening the list. */
const CORE = ['go', 'read', 'click', 'fill', 'screenshot'];
/** Fields that only `surf_browser` takes, since every tool would repeat them and few calls need them. */
const RARE = ['tab', 'window_id', 'profile', 'expect_title', 'wait', 'auto_capture', 'reveal'] as const;

/** The largest image, in base64, that the common models take. */
const MAX_IMAGE_CHARS = 5_000_000;

const browserCommands = allCommands.filter(isBrowserCommand);

/** Adds a screenshot's image to the result, since an agent that has only tools cannot open the file. */
async function withImage({ base64, ...value }: Partial<SavedPicture>): Promise<ToolResult> {
  const data = base64 ?? (value.path && (await readFile(value.path, 'base64')));
  const fits = data && data.length <= MAX_IMAGE_CHARS;
  const note = data && !fits && { note: 'It is too large to show here. Shrink it with `max`.' };
  return { value: { ...value, ...note }, images: fits ? [{ data, mimeType: `image/${value.format}` }] : [] };
}

/** Refuses a batch in which any action would replace a file, before the first is done. */
function assertBatchReplacesNothing(actions: unknown): void {
  const existing = batchOutputsOf(actions).find((path) => wouldReplace(path));
  if (existing) throw alreadyExists(existing);
}

async function runBrowserCommand(command: Command, given: Fields, { caller }: ToolCall): Promise<ToolResult> {
  if (command.name === 'batch') assertBatchReplacesNothing(given.actions);
  const input = await withSurfJson(Object.keys(command.input.shape), given);
  const output = await caller.client.call(command.name as CommandName, input, { signal: caller.signal });
  const value = Array.isArray(output) ? { items: output } : (output as Fields);
  if (command.name === 'screenshot') return withImage(value);
  return { value, text: textForPrograms(command, output, input) };
}

function toolOf(command: Command, isLeftOut: (field: string, schema: unknown) => boolean = () => false): Tool {
  const { effect } = command;
  const fields = Object.entries(command.input.shape).filter(
    ([field, schema]) => !fieldsOf(command)[field]?.isTerminalOnly && !isLeftOut(field, schema),
  );
  const input = z.strictObject(Object.fromEntries(fields));
  const readOnlyHint = effect === 'reads' && outputFieldsOf({ input }).length === 0;
  return {
    name: `surf_${command.name.replaceAll(/[.-]/g, '_')}`,
    description: command.summary,
    input,
    annotations: { readOnlyHint, idempotentHint: mayRepeatAsStep(command), openWorldHint: true },
    run: (given, call) => runBrowserCommand(command, given, call),
  };
}

const isRare = (field: string, schema: unknown): boolean =>
  RARE.some((rare) => rare === field && targetFields[rare] === schema);

const commandNamed = (name: string): Command => browserCommandNamed(name, 'List them with surf_browser_help.');

const commandIndex = (): string =>
  browserTopics
    .flatMap((area) => [
      `${helpTopics[area].title}:`,
      ...browserCommands.filter(({ topic }) => topic === area).map(({ name, summary }) => `${name}: ${summary}`),
    ])
    .join('\n');

const anyCommand: Tool[] = [
  defineTool({
    name: 'surf_browser',
    description:
      'Run any browser command: tabs and sessions, keys, waits, scripts, console, network, cookies, emulation and more. ' +
      'surf_browser_help lists them.',
    input: z.strictObject({
      command: z.string().describe('Its name, such as wait.element'),
      input: z.record(z.string(), z.unknown()).default({}).describe('Its fields'),
    }),
    annotations: { destructiveHint: true, openWorldHint: true },
    async run({ command: name, input }, call) {
      const command = commandNamed(name);
      const tool = toolOf(command);
      return tool.run(await permittedInput(tool, asFields(command, input), call), call);
    },
  }),
  defineTool({
    name: 'surf_browser_help',
    description: "List the browser commands, or give one's fields.",
    input: z.strictObject({ command: z.string().describe("A command's name").optional() }),
    annotations: { readOnlyHint: true, openWorldHint: false },
    async run({ command }) {
      if (command === undefined) return { value: { commands: commandIndex() }, text: commandIndex() };
      const { description, inputSchema } = listingOf(toolOf(commandNamed(command)));
      return { value: { command, description, inputSchema } };
    },
  }),
];

/** The tools of one group. One of `perceptionTools` takes the place of the one of its name that the contract gives. */
export function browserTools(group: string): Tool[] {
  if (group === 'browser')
    return [
      ...browserCommands.filter(({ name }) => CORE.includes(name)).map((one) => toolOf(one, isRare)),
      ...anyCommand,
    ];
  if (!browserTopics.some((area) => area === group)) throw misuse('mcp', `--tools: there is no group "${group}".`);
  const derived = browserCommands.filter(({ topic }) => topic === group).map((one) => toolOf(one, isRare));
  return [...derived, ...(group === 'perception' ? perceptionTools : [])].map(
    (tool) => perceptionTools.find(({ name }) => name === tool.name) ?? tool,
  );
}
