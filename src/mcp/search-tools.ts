import type { z } from 'zod';
import { parseDuration } from '../contract/duration.ts';
import { commands, type OutputOf } from '../contract/index.ts';
import { defineTool, type Fields, type Tool } from './tool.ts';

const OFFLINE = { readOnlyHint: true, openWorldHint: false };

/** What an agent needs of a search: each constraint with its passages, how each page went, and what to try next. */
function factsOf(output: OutputOf<'web.search'>): Fields {
  if ('verdict' in output) return output;
  const { evidenceStatus, enrichment, escalation, deep } = output;
  return {
    evidenceStatus,
    constraints: enrichment.ledger.constraints,
    pages: enrichment.candidates.map(({ url, title, fetch }) => ({
      url,
      title: fetch.title || title,
      verdict: fetch.errorCode ?? fetch.verdict,
    })),
    ...(escalation.actions && { commands: escalation.actions.flatMap((action) => action.commands) }),
    ...(deep && { deep }),
  };
}

const searchTool = defineTool({
  name: 'surf_web_search',
  description:
    "Fetch a web search's results, and say which pages bear the query out. They come from `results`, or the user's " +
    "SearXNG. `deep` may spend one prompt of the user's quota: use it and `allow_private` only on the user's word.",
  input: commands['web.search'].input.omit({
    stdin_results: true,
    key: true,
    deadline: true,
    timeout: true,
    allow_private_sources: true,
  }),
  annotations: { destructiveHint: false, openWorldHint: true },
  async run(input, { caller, timeLeft }) {
    const limited = { ...input, deadline: Date.now() + parseDuration(timeLeft()) };
    const { error, ...found } = await caller.local.run('web.search', limited, undefined, caller.signal);
    const value = factsOf(found as OutputOf<'web.search'>);
    // An agent that met an error would ask in other words, which is another prompt.
    if (error?.code === 'not_finished')
      return { value: { ...value, next: 'The round goes on. Make the same call again: it sends no other prompt.' } };
    if (error) return { value: { ...value, error }, isError: true };
    return { value, collects: (found as { deep?: { roundId?: string } }).deep?.roundId };
  },
});

function researchTool(name: Extract<keyof typeof commands, `research.${string}`>): Tool {
  return defineTool({
    name: `surf_${name.replaceAll(/\W/g, '_')}`,
    description: commands[name].summary,
    input: commands[name].input as z.ZodObject,
    annotations: OFFLINE,
    run: async (input, { caller }) => ({
      value: await caller.local.run(name, input as never, undefined, caller.signal),
    }),
  });
}

const enrichTool = defineTool({
  name: 'surf_research_enrich_fetch',
  description: commands['research.enrich-fetch'].summary,
  input: commands['research.enrich-fetch'].input.omit({ deadline: true }),
  annotations: { readOnlyHint: true, openWorldHint: true },
  async run(input, { caller, timeLeft }) {
    const limited = { ...input, deadline: Date.now() + parseDuration(timeLeft()) };
    return { value: await caller.local.run('research.enrich-fetch', limited, undefined, caller.signal) };
  },
});

export const searchTools: Tool[] = [searchTool];

/** The steps of a search, one by one. */
export const researchTools: Tool[] = [
  researchTool('research.plan'),
  researchTool('research.normalize-results'),
  enrichTool,
  researchTool('research.browse-plan'),
];
