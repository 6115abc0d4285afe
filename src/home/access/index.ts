import type { Declared, Need } from '../../contract/needs.ts';
import type { Identity } from '../../contract/protocol.ts';
import { assertInScope, isLimited } from './scope.ts';

/** Whoever asks for something, with all that limits them. A `Configuration` is one. */
export interface Asker extends Pick<Identity, 'credential'> {
  home: string;
}

/** Refuses what the asker's scope does not allow. With no limit, `needs` is not even called. */
export async function assertNeedsMet(asker: Asker, needs: () => Need[] | Promise<Need[]>): Promise<void> {
  if (isLimited(asker.credential)) assertInScope(asker.credential, await needs());
}

/** The one check of a request, wherever it runs: in the daemon, in a workflow's step or in the caller. */
export const assertPermitted = (asker: Asker, command: Declared | string, input: object): Promise<void> =>
  assertNeedsMet(asker, async () => {
    const [{ needsOf }, { commands }] = await Promise.all([
      import('../../contract/needs.ts'),
      import('../../contract/index.ts'),
    ]);
    const declared = typeof command === 'string' ? (commands as Record<string, Declared>)[command] : command;
    if (declared?.input) return needsOf(declared, input as Record<string, unknown>);
    return [{ reach: 'host', by: command as string, isChange: true }];
  });
