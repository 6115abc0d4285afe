import { inHelperProcess } from '../../client/helper-process.ts';
import type { Handler } from '../../engine/services.ts';

const run: Handler<'remote.run'> = ({ command, input }, call) => {
  const {
    paths: { home },
    given,
    settings,
    signal,
    update,
  } = call;
  const { local } = inHelperProcess(
    { home, given, settings, sources: {}, policies: call.caller.policies },
    home,
    signal,
  );
  return local.run(command, input as never, update);
};

export const remoteHandlers = { 'remote.run': run };
