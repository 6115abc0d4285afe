import { z } from 'zod';
import { defineLocalCommand, presets, SERVES } from '../define.ts';
import { choice, duration, outputPath, text, toggle } from '../fields.ts';
import { browserTopics } from '../help-topics.ts';
import { scopes } from '../protocol.ts';
import { noText } from '../text.ts';

const local = presets({ topic: 'setup', step: 'caller' });

export const DEFAULT_TOOLS = 'rounds,browser,web';

const skillOutcome = z.object({
  folder: z.string(),
  status: z.enum(['installed', 'kept', 'removed', 'edited', 'absent']),
});
export type SkillOutcome = z.infer<typeof skillOutcome>;

export const skillText = ({ folder, status }: SkillOutcome): string =>
  ({
    installed: `Installed ${folder}`,
    kept: `${folder} is there already, and was kept. To replace it, add --force.`,
    removed: `Removed ${folder}`,
    edited: `${folder} differs from this version's skill, and was kept. To remove it, add --force.`,
    absent: `${folder} is not there.`,
  })[status];

export const agentCommands = {
  mcp: defineLocalCommand({
    summary: 'Serve rounds and the browser to an agent over MCP, or set that up in Claude Code, Codex and Cursor.',
    example: 'surf mcp install',
    positionals: ['action', 'client'],
    ...local.once,
    step: SERVES,
    input: z.strictObject({
      action: z
        .enum(['serve', 'config', 'install', 'uninstall'])
        .default('serve')
        .describe("serve (on stdio), install, uninstall, or config to print a client's entry"),
      client: z
        .enum(['claude', 'codex', 'cursor', 'gemini', 'vscode'])
        .describe(
          'claude, codex or cursor; by default, each that is found. For config, also gemini or vscode; by default, claude',
        )
        .optional(),
      max_wait: duration("Return from every call within this time; keep it under the client's limit").default('45s'),
      tools: text(
        'GROUP[,GROUP]',
        `Which to offer, of rounds, browser (a few, which reach the rest), web, research, ${browserTopics.join(', ')} and all`,
      ).default(DEFAULT_TOOLS),
      reveal: toggle("Let the agent read HttpOnly cookies, and use a command's --reveal"),
      scope: choice(scopes, "With --http, what the entry's token allows; by default, full").optional(),
      web_ai: toggle("Offer agbrowse's web_ai_* tools too"),
      whole_replies: toggle('For a program: give every field, and page no reply'),
      http: toggle("For install and config, use the engine's HTTP server instead of stdio"),
    }),
    output: z.object({}),
    text: noText,
  }),
  skills: defineLocalCommand({
    summary: 'Print the skill that teaches an agent to use surf, or install it in Claude Code, Codex and Cursor.',
    example: 'surf skills install',
    positionals: ['action', 'name'],
    ...local.idempotent,
    input: z.strictObject({
      action: z.enum(['get', 'install', 'uninstall']).describe('get, install or uninstall'),
      name: z.enum(['surf', 'core', 'web-ai']).default('surf').describe('There is one, also known as core and web-ai'),
      client: choice(
        ['claude', 'codex', 'cursor'],
        'Only in claude, codex or cursor; by default, in each that is found',
        'NAME',
      ).optional(),
      target: outputPath("Instead, any agent's folder of skills", 'DIR').optional(),
      link: toggle('Link to the package, so that the skill follows its upgrades'),
      force: toggle('Replace a skill that is there, or remove one that has been edited'),
      full: toggle('For get, add the pages on agents and context'),
    }),
    output: z.union([
      z.object({ name: z.string(), text: z.string() }),
      skillOutcome.extend({ name: z.string() }),
      z.object({ name: z.string(), text: z.string(), clients: z.array(skillOutcome.extend({ client: z.string() })) }),
    ]),
    text: (output) => ('text' in output ? output.text : skillText(output)),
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
