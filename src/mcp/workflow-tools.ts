import { z } from 'zod';
import { startRun } from '../cli/workflows/start.ts';
import { commands, type InputOf } from '../contract/index.ts';
import { defineTool, type Fields, type Outcome, type Tool, type ToolCall } from './tool.ts';

type Collect = (input: InputOf<'result'>, call: ToolCall) => Promise<Outcome>;

const ACTS = { destructiveHint: true, openWorldHint: true };
const record = (description: string) => z.record(z.string(), z.unknown()).describe(description).optional();

/** A run is collected, looked at and cancelled by the tools that do so for a round. */
export const workflowTools = (collect: Collect): Tool[] => [
  defineTool({
    name: 'surf_do',
    description: 'Run many browser commands or rounds as one durable job. It returns as surf_ask does.',
    input: commands.do.input
      .pick({
        workflow: true,
        key: true,
        again: true,
        session: true,
        tab_id: true,
        detach: true,
        dry_run: true,
        timeout: true,
      })
      .extend({
        definition: record('Instead: {"steps": [{"tool", "args", "as"}]}'),
        args: record("The workflow's arguments"),
      }),
    annotations: ACTS,
    async run(input, call) {
      const started = await startRun('do', input, call.invocation);
      return 'id' in started && !input.detach
        ? collect({ id: started.id, timeout: input.timeout }, call)
        : { value: started };
    },
  }),
  defineTool({
    name: 'surf_resume',
    description: `${commands.resume.summary} Approve only on the user's word.`,
    input: commands.resume.input.pick({ id: true, retry: true, skip: true, reject: true, input: true, step: true }),
    annotations: ACTS,
    async run(input, call) {
      await call.invocation.client.call('resume', input, { signal: call.invocation.interrupted });
      return collect({ id: input.id }, call);
    },
  }),
  defineTool({
    name: 'surf_workflows',
    description: "List the named workflows, or give one's arguments and steps.",
    input: commands['workflow.info'].input.partial(),
    annotations: { readOnlyHint: true, openWorldHint: false },
    async run({ workflow }, { invocation }) {
      const { consult } = await import('../local/workflows/index.ts');
      const [name, input] = workflow ? (['workflow.info', { workflow }] as const) : (['workflow.list', {}] as const);
      return { value: consult(name, input, process.cwd(), invocation.client.paths.home) as Fields };
    },
  }),
];
