import type { Plan } from '../../../machines/workflow/plan.ts';
import { HTTP_ID_PREFIX } from '../../contract/protocol.ts';

/** A plan from a backup. It keeps its scope, but not its tie to an HTTP token: no backup has that token, so it would end. */
export function restoredPlanOf(stored: object): Plan {
  const plan = stored as Plan;
  const { credential } = plan;
  return credential?.id?.startsWith(HTTP_ID_PREFIX) ? { ...plan, credential: { ...credential, id: undefined } } : plan;
}
