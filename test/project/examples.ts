import { readFileSync } from 'node:fs';
import glob from 'fast-glob';
import MarkdownIt from 'markdown-it';

export interface Example {
  language: string;
  text: string;
}

/** The fenced blocks that have a language, by page. The reference under docs/commands is generated. */
export const examples: Record<string, Example[]> = Object.fromEntries(
  glob.sync(['*.md', 'docs/*.md', 'skills/**/*.md']).flatMap((page) => {
    const blocks = new MarkdownIt()
      .parse(readFileSync(page, 'utf8'), {})
      .filter(({ type, info }) => type === 'fence' && !['', 'mermaid', 'text'].includes(info))
      .map(({ info, content }) =>
        info === 'console'
          ? { language: 'sh', text: content.replaceAll(/^(?:\$ |.*\n)/gm, (match) => (match === '$ ' ? '' : '\n')) }
          : { language: info, text: content },
      );
    return blocks.length > 0 ? [[page, blocks]] : [];
  }),
);

/** Calls of `surf` that are checked against the contract, but not run. Bash reads these too, so they have no lookahead. */
export const onlyParsed = [
  // A person's own browser, account or clipboard, or the machine's services.
  /^(login|install|uninstall|setup|service|cdp|demo|sim)\b/,
  // A person's own editor and desktop: see test/desktop.
  /^(cursor-browser|kde)\./,
  /--copy/,
  // A person's own agents, and the token that their settings would hold.
  /^(mcp|skills) (un)?install( --http)?$/,
  // Another machine: see test/remote.
  /^(--)?remote\b/,
  // Public addresses, which here are on loopback: see test/web/fetch.test.ts.
  /^fetch\b/,
  // A model, and the user's keys for it: see test/semantic.
  /^(semantic auth|page\.ask|console --ask|vision-click)\b/,
  // Profiles that only a login makes.
  /--profile /,
  // A page that a round in trouble has saved: see test/redesign/repair.full.test.ts.
  /^doctor .*--round/,
  // A report, which has a new name each time: see test/traffic/report.ci.test.ts.
  /^doctor .*--(send|replay)/,
  // The engine, which the other pages are using.
  /^(drain|down)\b/,
  // The other pages' settings: see test/cli/config.test.ts.
  /^config (un)?set\b/,
  // Rounds that the other pages are using.
  /^delete (--label|[^-])/,
];

/**
 * Programs that would leave the test's world, start the tests again, or are not on every machine. They do nothing
 * here. One that is neither listed nor in the test's prelude is not found.
 */
export const stubbed = ['npm', 'npx', 'sudo', 'brew', 'ssh', 'redis-server', 'docker', 'systemctl', 'nc', 'pi'];

/** A block that is not shell is saved as `file`, where the page's commands may use it, and given to `check`. */
export const files: { holds: RegExp; file: string; check: string }[] = [
  { holds: /from 'surf-engine'/, file: 'client.mts', check: 'tsx client.mts' },
  {
    holds: /^description:/,
    file: 'triage.yaml',
    check: 'surf workflow.validate triage.yaml',
  },
  { holds: /"semantic": /, file: 'order.json', check: 'surf workflow.validate order.json' },
  { holds: /^name: shop/, file: '.surf/playbooks/shop/playbook.yaml', check: 'surf pb ops shop' },
  { holds: /"people": /, file: 'city.json', check: 'surf ask Hi --schema city.json --dry-run' },
  { holds: /"deniedOrigins"/, file: 'policy.json', check: 'surf ask Hi --dry-run --policy policy.json' },
  { holds: /^City,Country/, file: 'cities.csv', check: 'surf ask "%{City}" --batch cities.csv --dry-run' },
  { holds: /^\{"prompt"/, file: 'rfcs.jsonl', check: 'surf ask --batch rfcs.jsonl --dry-run' },
  {
    holds: /"newChatUrl"/,
    file: 'own/sites/ours.json',
    check:
      'SURF_HOME=own surf ask Hi --provider ours --dry-run; echo \'"Hi"\' > hi.jsonl; SURF_HOME=own surf ask --batch hi.jsonl --provider ours --dry-run',
  },
  { holds: /^webgpt:/m, file: '.ask/browser-oracles.yaml', check: 'surf bind' },
  { holds: /"layout"/, file: 'own/sites/claude.json', check: 'SURF_HOME=own surf ask Hi --provider claude --dry-run' },
];

/** What the examples take for granted in their folder. */
export const givenFiles: Record<string, string> = {
  'src/store.ts': 'export const write = () => {};\n',
  'package.json': '{}\n',
  'db/add.sql': 'ALTER TABLE users ADD age int;\n',
  'results.json': '{"results": [{"url": "http://localhost/"}]}\n',
  'city.json': '{"type": "object", "properties": {"people": {"type": "integer"}}, "required": ["people"]}\n',
  'in.csv': 'City\nOslo\nLima\n',
  'design.md': '# Design\n',
  'notes.md': '# Notes\n',
  'task.md': 'Solve the task.\n',
  'flow.yaml': 'args: { email: { required: true } }\nsteps: [{ sleep: 0 }]\n',
  'src/mustard/README.md': '# Mustard\n',
};

/** What `src/store.ts` is changed to, for a page whose examples need a git change. */
export const CHANGED_STORE = 'export const write = () => 1;\n';

/** The site's answers to the prompts whose examples go on to use them, by how each prompt opens. */
export const answers: Record<string, string> = {
  'Describe ': '```json\n{"country": "Norway", "people": 700000}\n```',
  'Write a Python script': '```python\nprint(len(input().split()))\n```',
  'Fix what is wrong': `\`\`\`diff\n--- a/src/store.ts\n+++ b/src/store.ts\n@@ -1 +1 @@\n-${CHANGED_STORE}+export const write = () => 2;\n\`\`\``,
};

/** Every page of example.com. */
export const EXAMPLE_PAGE = `<title>Example</title><h1>Welcome</h1>
  <input aria-label="Name" id="post"><input aria-label="Email"><input aria-label="Town">
  <button id="pay" onclick="document.querySelector('h1').append('!')">Save</button> <a href="/about">More information</a>
  <a download="report.csv" href="data:,1">Export</a>`;
