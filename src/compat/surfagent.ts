import { z } from 'zod';

/** The fields of SurfAgent's tools and routes. */
export const surfagentFields = {
  tabId: z
    .union([z.string().min(1), z.int()])
    .describe("The tab's id; by default, the current tab")
    .optional(),
  since: z.string().min(1).describe('A state token from an earlier call, to learn what has changed since'),
  maxAnnotations: z.int().min(1).max(50).default(15).describe('How many elements to rank'),
  annotate: z.boolean().default(false).describe('Also take a screenshot with numbered boxes'),
};

/** SurfAgent's fields under the names that surf's commands take. */
export function fromSurfagent({ tabId, maxAnnotations, ...same }: Record<string, unknown>): Record<string, unknown> {
  const given = Object.entries({ ...same, tab_id: tabId, max_annotations: maxAnnotations });
  return Object.fromEntries(given.filter(([, value]) => value !== undefined && value !== null));
}

/** The picture comes in the reply, and is not saved. */
const perceptionInput = ({ tabId, since, maxAnnotations, annotate }: Record<string, unknown>) => ({
  ...fromSurfagent({ tabId, since, maxAnnotations, annotate }),
  save: false,
});

/** SurfAgent's HTTP routes, each with the command that it runs, and what makes that command's input of the body. */
export const surfagentRoutes = [
  ['/browser/perceive', 'perceive', perceptionInput],
  ['/browser/annotate', 'annotate', perceptionInput],
  ['/browser/click', 'click', fromSurfagent],
  ['/browser/fill', 'fill', fromSurfagent],
  ['/browser/scroll', 'scroll', fromSurfagent],
  ['/browser/navigate', 'go', fromSurfagent],
] as const;
