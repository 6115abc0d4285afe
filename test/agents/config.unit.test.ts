import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { withEntry } from '../../src/mcp/config/edit.ts';
import { json } from '../../src/mcp/config/json.ts';
import { toml } from '../../src/mcp/config/toml.ts';
import type { Fields } from '../../src/mcp/tool.ts';
import { sites } from '../../src/providers/index.ts';

const stdio = { command: '/it\'s "here"\\字/surf', args: ['mcp'], env: { PATH: '/bin' }, tool_timeout_sec: 120 };
const http = { url: 'http://127.0.0.1:1/mcp', http_headers: { Authorization: 'Bearer x' }, tool_timeout_sec: 120 };

const editJson = (text: string, entry?: Fields): string => withEntry(text, json, 'mcpServers', entry);
const editToml = (text: string, entry?: Fields): string => withEntry(text, toml, 'mcp_servers', entry);
const commentsIn = (text: string): string[] => text.match(/note \d+/g) ?? [];

describe('a JSON file', () => {
  test.each([
    '{\n  "mcpServers": {\n    "a": {"command":"x"} // note 1\n    // note 2\n  },\n  "big": 12345678901234567890\n}\n',
    '{\r\n\t"mcpServers": {\r\n\t\t"a": {},\r\n\t},\r\n}',
    '// note 1\n{"z":1.0,"mcpServers":{"a":{"url":"http://a"}}}',
    '{ "mcpServers": { /* note 1 */ } }',
  ])('is the same, byte for byte, after install and uninstall: %j', (text) => {
    const installed = editJson(text, stdio);

    expect(json.read(installed)).toMatchObject({ mcpServers: { surf: stdio } });
    expect(/(?<!\r)\n/.test(installed)).toBe(!text.includes('\r'));
    expect([editJson(installed, stdio), editJson(installed), editJson(text)]).toEqual([installed, text, text]);
  });

  test.each(['', '// note 1', '{}', '{"mcpServers": null}'])('gets a list of servers: %j', (text) => {
    expect(json.read(editJson(text, stdio))).toEqual({ mcpServers: { surf: stdio } });
  });

  test('keeps its indentation', () => {
    expect(editJson('{\n    "a": 1\n}\n', { command: 'x' })).toBe(
      `${JSON.stringify({ a: 1, mcpServers: { surf: { command: 'x' } } }, null, 4)}\n`,
    );
  });

  test('keeps every comment and server, wherever the entry and the comments are', () => {
    const gap = fc.constantFrom('', ' ', '\n  ', ' // note\n', '/* note */');
    const property = (names: string[], gaps: string[], hasTrailingComma: boolean, entry: Fields | undefined): void => {
      let count = 0;
      const next = (): string => gaps[++count % gaps.length]!.replace('note', `note ${count}`);
      const members = names.map((name) => `${next()}"${name}": {"command": "old"}${next()}`).join(',');
      const text = `{"mcpServers": {${members}${hasTrailingComma && members ? ',' : ''}${next()}}}`;
      const edited = editJson(text, entry);
      const { surf, ...others } = json.read(edited).mcpServers as Fields;

      expect([surf, Object.keys(others)]).toEqual([entry, names.filter((name) => name !== 'surf')]);
      expect([commentsIn(edited), editJson(edited, entry)]).toEqual([commentsIn(text), edited]);
    };
    const entries = fc.constantFrom(stdio, http, undefined);
    const gaps = fc.array(gap, { minLength: 1 });
    fc.assert(fc.property(fc.shuffledSubarray(['a', 'surf', 'b']), gaps, fc.boolean(), entries, property), {
      seed: 1,
      numRuns: 500,
    });
  });
});

describe('a TOML file', () => {
  test.each([
    '',
    'f = 1.0 # note 1\nd = 1979-05-27\n\n# note 2\n[mcp_servers.a]\ncommand = \'x\'\n\n[projects."/a.b"]\nt = 1\n# note 3\n',
    '[mcp_servers]\r\na = {command="x"}\r\n',
    'mcp_servers = { a = { command = "x" } }\n',
    'mcp_servers.a.command = "x"\n[[b]]\nc = nan\n',
    'text = """\n[mcp_servers.surf]\ncommand = "no"\n"""\n',
  ])('is the same, byte for byte, after install and uninstall: %j', (text) => {
    const installed = editToml(text, stdio);

    expect(toml.read(installed)).toMatchObject({ mcp_servers: { surf: stdio } });
    expect(/(?<!\r)\n/.test(installed)).toBe(!text.includes('\r'));
    expect([editToml(installed, stdio), editToml(installed), editToml(text)]).toEqual([installed, text, text]);
  });

  const others = '\n# note 9\n[z]\nq = 1';
  test.each([
    '[mcp_servers."surf"]\n# note 1\ncommand = "old" # note 2\nenabled = false\ntool_timeout_sec = 900\n\n[mcp_servers.surf.env]\nMINE = "1"\n',
    '[mcp_servers]\nsurf = { command = "old", enabled = false, tool_timeout_sec = 900, env = { MINE = "1" } } # note 1\n',
    '[mcp_servers]\nsurf.command = "old"\nsurf.enabled = false\nsurf.tool_timeout_sec = 900\nsurf.env.MINE = "1"\n',
  ])('has its entry updated, and keeps what the user added: %j', (text) => {
    const mine = { enabled: false, tool_timeout_sec: 900 };
    const [updated, moved] = [editToml(text + others, stdio), editToml(text + others, http)];

    expect(toml.read(updated).mcp_servers).toEqual({ surf: { ...stdio, ...mine, env: { MINE: '1', PATH: '/bin' } } });
    expect(toml.read(moved).mcp_servers).toEqual({ surf: { ...http, ...mine } });
    expect(commentsIn(updated)).toEqual(commentsIn(text + others));
    expect(editToml(updated)).toMatch(/^(\[mcp_servers]\n)?\n# note 9\n\[z]\nq = 1$/);
  });
});

test.each([
  [editJson, '{"token": hunter2}', 'line 1, column 11'],
  [editJson, '{"mcpServers": []}', 'must list the servers'],
  [editJson, '{"mcpServers": {}, "mcpServers": {}}', 'twice'],
  [editToml, 'a = 1\nb = "hunter2\n', 'line 2'],
  [editToml, '[a]\n[a]\n', 'line 2'],
  [editToml, '[[mcp_servers]]\n', 'must list the servers'],
])('a file that cannot be edited is refused, and not quoted: %#', (edit, text, words) => {
  expect(() => edit(text, stdio)).toThrow(words);
  expect(() => edit(text, stdio)).not.toThrow('hunter2');
});

test('the skill names every site', () => {
  const [, description, body] = /^description: (.+)$([^]+)/m.exec(readFileSync('skills/surf/SKILL.md', 'utf8'))!;

  for (const { name, title } of sites) {
    expect(body).toContain(`\`${name}\``);
    // A variant, such as grok-x, is covered by its site.
    if (!name.includes('-')) expect(description).toContain(title);
  }
  expect(description!.length).toBeLessThanOrEqual(1024);
});
