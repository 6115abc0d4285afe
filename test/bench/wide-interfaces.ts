import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { flagOf } from '../../src/base/shell-quote.ts';
import type { Surf } from '../../src/client/public.ts';
import { manifest } from '../../src/contract/manifest.ts';
import { httpOf } from '../http/support.ts';
import { cleanEnv, DIST, startSurf } from '../support/cli.ts';
import { authorizedClient, portOf } from '../support/remote.ts';
import type { World } from '../support/world.ts';

export const INTERFACES = ['CLI', 'MCP', 'HTTP', 'Typed client', 'Remote'] as const;
export type InterfaceName = (typeof INTERFACES)[number];

type Input = Record<string, any>;
/** Runs a command to its end, and gives all of its output as text. It throws if the command fails. */
type Interface = (command: string, input: Input) => Promise<string>;

/** The commands that give a job's id, where the command line and MCP go on to wait for its result. */
const STARTS_JOB = ['ask', 'follow', 'do', 'use'];
const TOOL_NAMES: Record<string, string> = { 'workflow.list': 'workflows', providers: 'sites' };

function argumentsOf(command: string, input: Input): string[] {
  const positionals = manifest.find(({ name }) => name === command)!.positionals.map(({ field }) => field);
  const flags = Object.entries(input)
    .filter(([field]) => !positionals.includes(field))
    .flatMap(([field, value]) => [value].flat().map((one) => flagOf(field) + (one === true ? '' : `=${one}`)));
  return [command, ...positionals.flatMap((field) => input[field] ?? []), ...flags, '--json'];
}

const throughProcess =
  (env: World['env'], cwd: string): Interface =>
  async (command, input) => {
    const { code, stdout, stderr } = await startSurf(argumentsOf(command, input), { env, cwd }).done;
    if (code !== 0) throw new Error(stdout + stderr);
    return stdout;
  };

const throughCalls =
  (call: (command: string, input: Input) => Promise<Input>): Interface =>
  async (command, input) => {
    const first = await call(command, input);
    const waits = STARTS_JOB.includes(command) && !input.detach;
    const last = waits ? await call('result', { id: first.id, wait: true }) : first;
    if (last.error) throw new Error(JSON.stringify(last.error));
    return JSON.stringify(last);
  };

async function startMcp({ env, folder }: World): Promise<Client> {
  const client = new Client({ name: 'bench', version: '1' });
  const args = [join(DIST, 'cli.cjs'), 'mcp', '--tools', 'all', '--whole-replies'];
  const server = { command: process.execPath, args, cwd: folder, env: { ...cleanEnv, ...env } as Input };
  await client.connect(new StdioClientTransport(server));
  return client;
}

/** Each way to reach a world's engine. The world must be `listening`. */
export async function interfacesOf(world: World) {
  const [mcp, http, far] = [await startMcp(world), await httpOf(world), await authorizedClient(world)];
  const typed: Surf = await createRequire(import.meta.url)(join(DIST, 'client.cjs')).connect({ env: world.env });
  const remoteEnv = { ...far.env, PATH: process.env.PATH, SURF_REMOTE: `127.0.0.1:${portOf(world)}` };
  const interfaces: Record<InterfaceName, Interface> = {
    CLI: throughProcess(world.env, world.folder),
    Remote: throughProcess(remoteEnv, world.folder),
    async MCP(command, input) {
      if (command === 'mcp') {
        const started = await startMcp(world);
        return JSON.stringify(await started.listTools().finally(() => started.close()));
      }
      const name = `surf_${TOOL_NAMES[command] ?? command.replace('.', '_')}`;
      // This tool has another program's field names.
      const fields = command === 'perceive' ? { tabId: input.tab_id } : input;
      const { isError, ...reply } = await mcp.callTool({ name, arguments: fields });
      if (isError) throw new Error(JSON.stringify(reply));
      return JSON.stringify(reply);
    },
    HTTP: throughCalls(async (command, input) => (await http.post(command, input)).json),
    'Typed client': throughCalls((command, { id, ...rest }) =>
      command === 'apply'
        ? typed.apply(id, rest)
        : typed.call(command as never, { ...rest, ...(id && { id }) } as never),
    ),
  };
  return {
    ...interfaces,
    async [Symbol.asyncDispose]() {
      far[Symbol.dispose]();
      await mcp.close();
    },
  };
}
