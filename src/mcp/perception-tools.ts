import { z } from 'zod';
import { commands } from '../contract/index.ts';
import { fromSurfagent, surfagentFields } from '../compat/surfagent.ts';
import { defineTool, type Tool } from './tool.ts';

const { tabId, since, maxAnnotations, annotate } = surfagentFields;

function perceptionTool(name: 'perceive' | 'annotate' | 'scene.diff', advice: string, fields: z.ZodRawShape): Tool {
  return defineTool({
    name: `surf_${name.replace('.', '_')}`,
    description: `${commands[name].summary} ${advice}`,
    input: z.strictObject(fields),
    annotations: { readOnlyHint: true, openWorldHint: true },
    async run(given, { caller: { client, signal } }) {
      const input = { ...fromSurfagent(given), ...(name !== 'scene.diff' && { save: false }) };
      const output = await client.call(name, input, { signal });
      const { annotatedScreenshot: data, ...facts } = output as { annotatedScreenshot?: string };
      const text = commands[name].text!(facts as never, input as never);
      return { value: facts, text, images: data ? [{ data, mimeType: 'image/png' }] : [] };
    },
  });
}

export const perceptionTools: Tool[] = [
  perceptionTool('perceive', 'Call it first, and keep its state token.', {
    tabId,
    since: since.optional(),
    maxAnnotations,
    annotate,
  }),
  perceptionTool('annotate', 'The picture is large: ask only if words do not tell the elements apart.', {
    tabId,
    maxAnnotations,
  }),
  perceptionTool('scene.diff', 'Call it to learn whether an action worked.', { since, tabId }),
];
