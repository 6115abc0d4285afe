import { inHelperProcess } from '../../client/helper-process.ts';
import type { Handler } from '../../engine/services.ts';

const run: Handler<'remote.run'> = ({ command, input }, { paths: { home }, given, settings, signal, update }) => {
  const { local } = inHelperProcess({ home, given, settings, sources: {} }, home, signal);
  return local.run(command, input as never, update);
};

export const remoteHandlers = { 'remote.run': run };
