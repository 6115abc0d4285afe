import { z } from 'zod';
import { hostFor } from '../cli/host.ts';
import { runSpelling, spellings } from '../compat/index.ts';
import type { Host } from '../compat/compat-command.ts';
import { envelopeOf } from '../compat/web-ai/envelope.ts';
import { toolRows, type ToolRow } from '../compat/web-ai/tools.ts';
import { failureOf } from '../base/errors.ts';
import type { Fields, Tool } from './tool.ts';

function toolOf({ name, description, spelling, fields, required, fixed, waits }: ToolRow): Tool {
  const { shape } = spellings.find((one) => one.name === spelling)!.input;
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

    async run(given, { invocation, timeLeft, onUpdate }) {
      const input: Fields = Object.fromEntries(Object.entries(given).map(([field, value]) => [fields[field], value]));
      if (input.file) input.file = [input.file];
      if (waits) input.timeout = timeLeft(input.timeout as number | undefined);
      let value: Fields = {};
      const usual = hostFor(invocation);
      const host: Host = {
        ...usual,
        run: () => Promise.reject(new Error('A command would print into the connection.')),
        wait: (awaited, observe, enough) =>
          usual.wait(
            { ...awaited, timeout: timeLeft(awaited.timeout) },
            (round) => (onUpdate(round), observe?.(round)),
            enough,
          ),
        report: (reported) => ((value = reported as Fields), 0),
      };
      try {
        await runSpelling(spelling, { ...input, ...fixed }, host);
        return { value, answerIn: 'answerText' };
      } catch (cause) {
        const error = failureOf(cause);
        if (error.code !== 'not_finished') return { value: envelopeOf(error), isError: true };
        return { value: { ok: false, status: 'timeout', sessionId: input.session, recoverable: true } };
      }
    },
  };
}

/** Each runs the `web-ai` command that its row names. */
export const webAiTools = (): Tool[] => toolRows.map(toolOf);
