import { z } from 'zod';
import { asFields } from '../contract/browser-commands.ts';
import { browserTopics } from '../contract/help-topics.ts';
import { browserTools } from '../mcp/browser-tools.ts';
import { moreTool } from '../mcp/paging.ts';
import { roundTools } from '../mcp/round-tools.ts';
import { defineTool, listingOf, type Fields, type Tool } from '../mcp/tool.ts';
import type { PiResult } from './call-tool.ts';

/* Pi's tools are the MCP server's, under the names that surf-cli's Pi extension gives them. */

export interface PiTool {
  name: string;
  label: string;
  description: string;
  parameters: object;
  prepareArguments(given: Fields): Fields;
  execute(id: string, input: Fields, signal?: AbortSignal): Promise<PiResult>;
}

const mcpTools = [...browserTopics.flatMap(browserTools), ...browserTools('browser'), ...roundTools];
const mcpTool = (name: string): Tool => mcpTools.findLast((tool) => tool.name === name)!;

/** A tool under another name, whose replies name Pi's tool for collecting an answer. */
const renamed = (name: string, tool: Tool): Tool => ({
  ...tool,
  name,
  async run(input, call) {
    const result = await tool.run(input, call);
    const { next } = result.value;
    if (typeof next === 'string') result.value.next = next.replace('surf_result', 'surf_oracle_result');
    return result;
  },
});

const [ask, follow, browser] = ['surf_ask', 'surf_follow', 'surf_browser'].map(mcpTool) as [Tool, Tool, Tool];

const oracleAsk: Tool = {
  ...ask,
  description:
    "Put a prompt to a chat site in the user's browser. It returns at once, with the id to give to " +
    "surf_oracle_result. The same call finds the same round, and sends nothing. Use the effort pro only on the user's word.",
  input: ask.input
    .omit({ detach: true, timeout: true, check_sources: true })
    .extend({ follow: z.string().describe('The id of a round whose conversation this continues').optional() }),
  run: ({ follow: id, ...input }, call) =>
    id ? follow.run({ ...input, id, detach: true }, call) : ask.run({ ...input, detach: true }, call),
};

const anyCommand = defineTool({
  ...browser,
  name: 'surf_tool',
  input: z.strictObject({
    tool: z.string().describe("The command's name, such as wait.element"),
    args: z.record(z.string(), z.unknown()).default({}).describe('Its fields'),
    tab_id: z.int().describe('The tab to run it in').optional(),
  }),
  run: ({ tool, args, tab_id }, call) => browser.run({ command: tool, input: { tab_id, ...args } }, call),
});

const tools: Tool[] = [
  ...['go', 'read', 'screenshot', 'click', 'type', 'browser_help', 'sites'].map((name) => mcpTool(`surf_${name}`)),
  anyCommand,
  renamed('surf_oracle_ask', oracleAsk),
  renamed('surf_oracle_status', mcpTool('surf_status')),
  renamed('surf_oracle_result', mcpTool('surf_result')),
  moreTool,
];

export const piTools = (): PiTool[] =>
  tools.map((tool) => {
    const { name, description = '', inputSchema } = listingOf(tool);
    return {
      name,
      label: name,
      description,
      parameters: inputSchema,
      // surf-cli's tools spell their fields as `tabId`.
      prepareArguments: (given) => asFields(tool, given),
      execute: async (_id, input, signal) => (await import('./call-tool.ts')).callTool(tool, input, signal),
    };
  });
