import { z } from 'zod';
import { failureOf } from '../base/errors.ts';
import { awaitJob } from '../client/wait.ts';
import type { Host, Report } from '../compat/compat-command.ts';
import { compatCommandNamed, runCompatCommand } from '../compat/index.ts';
import { envelopeOf } from '../compat/web-ai/errors.ts';
import { webAiToolTable, type WebAiTool } from '../compat/web-ai/mcp-tools.ts';
import type { Fields, Tool } from './tool.ts';

function toolOf({ name, description, command, fields, required, fixed, waits }: WebAiTool): Tool {
  const { shape } = compatCommandNamed(command)!.input;
  const renamed = Object.entries(fields).map(([field, flag]) => {
    const schema = shape[flag] as z.ZodOptional<z.ZodType>;
    return [field, required.includes(field) && schema instanceof z.ZodOptional ? schema.unwrap() : schema.optional()];
  });
  const filePath =
    'filePath' in fields && z.string().meta({ value: 'FILE', path: 'in', description: 'Attach this file' });
  return {
    name,
    description,
    input: z.strictObject({ ...Object.fromEntries(renamed), ...(filePath && { filePath: filePath.optional() }) }),
    annotations: { destructiveHint: false, openWorldHint: true },

    async run(given, { caller, timeLeft, onUpdate }) {
      const input: Fields = Object.fromEntries(Object.entries(given).map(([field, value]) => [fields[field], value]));
      if (input.file) input.file = [input.file];
      if (waits) input.timeout = timeLeft(input.timeout as number | undefined);
      const host: Host = {
        ...caller,
        json: true,
        say: () => {},
        wait: (job, observe) =>
          awaitJob('result', { ...job, timeout: timeLeft(job.timeout) }, caller, (round) => {
            onUpdate(round);
            return observe?.(round);
          }),
      };
      try {
        // With `json`, none of these commands delegates.
        const { value, collects } = (await runCompatCommand(command, { ...input, ...fixed }, host)) as Report;
        return { value: value as Fields, answerIn: 'answerText', collects };
      } catch (cause) {
        const error = failureOf(cause);
        if (error.code !== 'not_finished') return { value: envelopeOf(error), isError: true };
        return { value: { ok: false, status: 'timeout', sessionId: input.session, recoverable: true } };
      }
    },
  };
}

/** The tools that `--web-ai` adds. Each runs a `web-ai` command. */
export const webAiTools = (): Tool[] => webAiToolTable.map(toolOf);
