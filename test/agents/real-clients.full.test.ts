import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { MARKED, say, test } from '../support/fixtures.ts';
import { installPeer } from '../support/peers.ts';
import { startModel, type Plan } from './stand-in-model.ts';

/* The real Claude Code and Codex, set up by surf in an empty home, with no account, in front of a stand-in model. */

const clients = {
  claude: {
    // Its install script, which is not run, would put this program in place of the package's own.
    install: () =>
      join(
        dirname(installPeer('@anthropic-ai/claude-code@2.1.358', 'claude')),
        `../@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`,
      ),
    listed: /surf: .+ Connected/,
    turn: ['--print', 'Go.', '--allowedTools', 'mcp__surf', '--permission-mode', 'default'],
  },
  codex: {
    install: () => installPeer('@openai/codex@0.177.4', 'codex'),
    listed: /^surf .+ enabled/m,
    // Unless the server is required, a turn on a busy machine starts without it.
    turn: [
      'exec',
      '--skip-git-repo-check',
      '-c',
      'mcp_servers.surf.required=true',
      '-c',
      'mcp_servers.surf.default_tools_approval_mode="approve"',
      'Go.',
    ],
  },
};

const codexSettings = (model: string, url: string): string => `model = "${model}"
model_provider = "stand-in"

[model_providers.stand-in]
name = "Stand-in"
base_url = "${url}/v1"
`;

const LINES = Array.from({ length: 1500 }, (_, n) => `第${n}行：这是很长的回答。`);

test.for([
  ['claude', 'stdio', ''],
  ['claude', 'http', ''],
  // Codex gives the first model its tools as functions, the second as a script's, and an unknown one short replies.
  ['codex', 'stdio', 'gpt-5.5'],
  ['codex', 'stdio', 'gpt-6-sol'],
  ['codex', 'http', 'gpt-6-sol'],
  ['codex', 'http', 'unknown'],
] as const)(
  '%s over %s %s shows its model the skill, an image and all of a long answer',
  { timeout: 600_000 },
  async ([name, transport, modelName], { world, prompt, skip }) => {
    const { install, listed, turn } = clients[name];
    const program = await Promise.resolve()
      .then(install)
      .catch(() => skip(`${name} cannot be installed from npm here.`));
    world.site.script(prompt, { steps: [say(LINES.join('\n\n')), MARKED] });
    const session = `${name}-${transport}-${modelName.replace('.', '')}`;
    const opening = [
      { name: 'surf_go', input: { url: 'https://chatgpt.com/', session } },
      { name: 'surf_screenshot', input: { session, save: false } },
      { name: 'surf_ask', input: { prompt } },
    ];
    const plan: Plan = (shown) => {
      const cursor = /cursor\\?":\\?"([^"\\]+)/.exec(shown.at(-1)?.text ?? '')?.[1];
      return opening[shown.length] ?? (cursor ? { name: 'surf_more', input: { cursor } } : undefined);
    };
    using model = await startModel(plan);
    const HOME = mkdtempSync(join(world.folder, 'user-'));
    mkdirSync(join(HOME, '.codex'));
    writeFileSync(join(HOME, '.codex/config.toml'), codexSettings(modelName, model.url));
    const env = {
      HOME,
      PATH: process.env.PATH!,
      ANTHROPIC_BASE_URL: model.url,
      ANTHROPIC_API_KEY: 'stand-in',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      HTTP_PROXY: model.url,
      HTTPS_PROXY: model.url,
      NO_PROXY: '127.0.0.1',
    };
    async function run(args: string[]): Promise<string> {
      const running = promisify(execFile)(program, args, { env, cwd: HOME });
      running.child.stdin!.end();
      return (await running).stdout;
    }
    const own = { env: { HOME, CLAUDE_CONFIG_DIR: '', CODEX_HOME: '' } };

    await world.surf(['mcp', 'install', name, '--max-wait', '5m', ...(transport === 'http' ? ['--http'] : [])], own);
    await world.surf(['skills', 'install', '--client', name], own);

    expect(await run(['mcp', 'list'])).toMatch(listed);
    expect(await run(turn)).toContain('Done.');
    const [, screenshot, ...pages] = model.shown;
    expect(model.firstRequest).toContain('- surf: ');
    expect([screenshot!.images, pages.length > 2]).toEqual([1, true]);
    expect(pages.flatMap(({ text }) => text.match(/第\d+行：这是很长的回答。/g) ?? [])).toEqual(LINES);
    expect(world.sends(prompt)).toHaveLength(1);

    await world.surf(['mcp', 'uninstall', name], own);
    expect(await run(['mcp', 'list'])).toContain('No MCP servers');
  },
);
