// A read whose target has moved uses the closest control. Nobody has seen what that does, so it must not write.

import type { Request } from 'playwright-core';
import { SurfError } from '../../src/base/errors.ts';
import type { CommandTab } from '../../src/browser/sessions/command-tab.ts';
import { routesOf } from '../../src/browser/sessions/inspect/routes.ts';
import type { Control } from '../../src/contract/page/controls.ts';
import { isReadMethod, isTelemetry } from '../../src/playbooks/requests.ts';
import { isWriteAddress } from '../../src/semantic/links.ts';

const substitutes = new WeakMap<CommandTab, { ref: string; moved: string }>();

/** Has the next command on a control run without writes. `moved` says what it stands for. */
export function guardSubstitute(tab: CommandTab, { ref }: Control, moved: string): void {
  substitutes.set(tab, { ref, moved });
}

/** Runs a command. If its target is a substitute, each write that it sets off is stopped, and it then fails. */
export async function withoutSubstituteWrites<Result>(
  tab: CommandTab,
  input: { target?: unknown },
  run: (input: object) => Promise<Result>,
): Promise<Result> {
  const substitute = substitutes.get(tab);
  if (!substitute || input.target !== substitute.ref) return run(input);
  substitutes.delete(tab);
  let method: string | undefined;
  function stops(request: Request): boolean {
    const url = request.url();
    const isWrite = !isReadMethod(request.method()) || (request.isNavigationRequest() && isWriteAddress(new URL(url)));
    if (isWrite && !isTelemetry({ type: request.resourceType(), url })) method ??= request.method();
    return isWrite;
  }
  function assertNoWrite(): void {
    if (!method) return;
    throw new SurfError('target_moved', `${substitute!.moved} Its ${method} request may write, and was stopped.`, {
      hint: "Correct the step's target, or record the operation again.",
    });
  }
  // With `diff`, an action waits for the requests that it sets off.
  return routesOf(tab)
    .whileBlocking(stops, () => run({ ...input, diff: true }))
    .finally(assertNoWrite);
}
