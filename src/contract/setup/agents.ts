import { z } from 'zod';
import { defineLocalCommand, presets, SERVES } from '../define.ts';
import { duration, outputPath, text, toggle } from '../fields.ts';
import { browserTopics } from '../help-topics.ts';
import { noText } from '../text.ts';

const local = presets({ topic: 'setup', step: 'caller' });

export const DEFAULT_TOOLS = 'rounds,browser,web';

export const agentCommands = {
  mcp: defineLocalCommand({
    summary: "Serve rounds and the browser to an agent over MCP on stdio, or print a client's entry for that.",
    example: 'surf mcp config codex',
    positionals: ['action', 'client'],
    ...local.once,
    step: SERVES,
    input: z.strictObject({
      action: z.enum(['serve', 'config']).default('serve').describe('serve or config'),
      client: z
        .enum(['claude', 'codex', 'cursor', 'gemini', 'vscode'])
        .describe('For config: claude (the default), codex, cursor, gemini or vscode')
        .optional(),
      max_wait: duration("Return from every call within this time; keep it under the client's limit").default('45s'),
      tools: text(
        'GROUP[,GROUP]',
        `Which to offer, of rounds, browser (a few, which reach the rest), web, research, ${browserTopics.join(', ')} and all`,
      ).default(DEFAULT_TOOLS),
      reveal: toggle("Let the agent read HttpOnly cookies, and use a command's --reveal"),
      web_ai: toggle("Offer agbrowse's web_ai_* tools too"),
    }),
    output: z.object({}),
    text: noText,
  }),
  skills: defineLocalCommand({
    summary: 'Print the skill that teaches an agent to use surf, or install it.',
    example: 'surf skills install --target ~/.claude/skills',
    positionals: ['action', 'name'],
    ...local.idempotent,
    input: z.strictObject({
      action: z.enum(['get', 'install']).describe('get or install'),
      name: z.enum(['surf', 'core', 'web-ai']).default('surf').describe('There is one, also known as core and web-ai'),
      target: outputPath("For install, the agent's folder of skills", 'DIR').optional(),
      link: toggle('Link to the package, so that the skill follows its upgrades'),
      force: toggle('Replace a skill that is there'),
      full: toggle('For get, add the pages on agents and context'),
    }),
    output: z.union([
      z.object({ name: z.string(), text: z.string() }),
      z.object({ name: z.string(), folder: z.string(), status: z.enum(['installed', 'kept']) }),
    ]),
    text: (output) =>
      'text' in output
        ? output.text
        : output.status === 'kept'
          ? `${output.folder} is there already, and was kept. To replace it, add --force.`
          : `Installed ${output.folder}`,
  }),
  completion: defineLocalCommand({
    summary: "Print a shell's script for completing surf's commands with Tab.",
    example: 'surf completion fish > ~/.config/fish/completions/surf.fish',
    positionals: ['shell'],
    ...local.reads,
    input: z.strictObject({
      shell: z
        .enum(['bash', 'zsh', 'fish'])
        .describe('bash, zsh or fish. In ~/.bashrc or ~/.zshrc: eval "$(surf completion SHELL)"'),
    }),
    output: z.object({ script: z.string() }),
    text: ({ script }) => script,
  }),
};
