import { z } from 'zod';
import { misuse } from '../base/errors.ts';
import { commands, type InputOf } from '../contract/index.ts';
import { hasCorrection } from '../contract/workflows/correction.ts';
import { defineTool, type Fields, type Tool, type ToolCall, type ToolResult } from './tool.ts';

type Collect = (input: InputOf<'result'>, call: ToolCall) => Promise<ToolResult>;

const ACTS = { destructiveHint: true, openWorldHint: true };
const record = (description: string) => z.record(z.string(), z.unknown()).describe(description).optional();

/** Over stdio, stdin is the client's connection. */
function assertNoStdin({ workflow }: Fields): void {
  if (workflow === '-') throw misuse('do', 'A tool has no stdin: give the workflow itself.');
}

async function startAndCollect(
  name: 'do' | 'use',
  input: Fields & Pick<InputOf<'do'>, 'timeout'>,
  call: ToolCall,
  collect: Collect,
): Promise<ToolResult> {
  assertNoStdin(input);
  const { startRun } = await import('../workflows/index.ts');
  const started = await startRun(name, input, call.caller, async (plan) => ({ ...plan, keepsFiles: true }));
  return 'id' in started && !input.detach
    ? collect({ id: started.id, timeout: input.timeout }, call)
    : { value: started };
}

/** The tools that start and resume runs. The tools for rounds also collect, show and cancel a run. */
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
        allow_semantic: true,
        allow_write: true,
        timeout: true,
      })
      .extend({
        definition: record('Instead: {"steps": [{"tool", "args", "as"}]}'),
        args: record("The workflow's arguments"),
        inputs: record("A semantic workflow's private inputs"),
      }),
    annotations: ACTS,
    run: (input, call) => startAndCollect('do', input, call, collect),
  }),
  defineTool({
    name: 'surf_use',
    description: `${commands.use.summary} It returns as surf_do does.`,
    input: commands.use.input
      .pick({ playbook: true, op: true, write: true, again: true, session: true, tab_id: true, timeout: true })
      .extend({ args: record("The operation's arguments") }),
    annotations: ACTS,
    run: (input, call) => startAndCollect('use', input, call, collect),
  }),
  defineTool({
    name: 'surf_resume',
    description: `${commands.resume.summary} Give its step. Approve only on the user's word.`,
    input: commands.resume.input
      .pick({ id: true, retry: true, skip: true, reject: true, input: true, step: true })
      .extend({
        workflow: z
          .string()
          .describe('The corrected workflow, as for surf_do. Finished steps must be unchanged')
          .optional(),
        definition: record('Or its definition'),
        args: record('Its changed arguments'),
      }),
    annotations: ACTS,
    async run(given, call) {
      assertNoStdin(given);
      const input = hasCorrection(given)
        ? await (await import('../workflows/index.ts')).withCorrectionCompiled(given, call.caller, { keepsFiles: true })
        : given;
      await call.caller.client.call('resume', input, { signal: call.caller.signal });
      return collect({ id: input.id }, call);
    },
  }),
  defineTool({
    name: 'surf_workflows',
    description: "List the named workflows and playbooks, or give one's arguments and steps.",
    input: commands['workflow.info'].input
      .partial()
      .extend(commands.use.input.pick({ playbook: true }).partial().shape),
    annotations: { readOnlyHint: true, openWorldHint: false },
    async run({ workflow, playbook }, { caller }) {
      const { runLibraryCommand } = await import('../workflows/index.ts');
      const read = (name: Parameters<typeof runLibraryCommand>[0], input = {}) =>
        runLibraryCommand(name, input, caller.folder, caller.client.configuration) as Fields;
      if (workflow) return { value: read('workflow.info', { workflow }) };
      return {
        value: playbook ? read('playbook.show', { playbook }) : { ...read('workflow.list'), ...read('playbook.list') },
      };
    },
  }),
];
