import { commands, type CommandName, type LocalCommandName } from '../contract/index.ts';
import { parseInput } from '../contract/parse-input.ts';
import type { Command } from '../contract/define.ts';
import { assertPermitted } from '../home/access/index.ts';
import type { LibraryCommand } from '../workflows/library.ts';
import type { LocalCall, LocalHandler } from './handler.ts';

/**
 * Loads each command's handler, so that none pays for another's libraries. `mcp` is served by the command line, and the
 * workflow library's commands by `src/workflows`.
 */
const handlers: { [Name in Exclude<LocalCommandName, LibraryCommand | 'mcp'>]: () => Promise<LocalHandler<Name>> } = {
  verify: async () => (await import('./rounds/verify.ts')).verify,
  apply: async () => (await import('../client/patch/index.ts')).applyAnswer,
  fetch: async () => (await import('./web/fetch.ts')).fetchAddresses,
  'web.search': async () => (await import('./web/search.ts')).search,
  'research.plan': async () => (await import('./web/research.ts')).plan,
  'research.normalize-results': async () => (await import('./web/research.ts')).normalize,
  'research.enrich-fetch': async () => (await import('./web/research.ts')).enrichFetch,
  'research.browse-plan': async () => (await import('./web/research.ts')).browsePlan,
  'playbook.save': async () => (await import('./workflows/save.ts')).save,
  'playbook.trace': async () => (await import('./workflows/trace.ts')).trace,
  'playbook.client': async () => (await import('./workflows/client.ts')).client,
  config: async () => (await import('./engine/config.ts')).list,
  'config.get': async () => (await import('./engine/config.ts')).get,
  'config.set': async () => (await import('./engine/config.ts')).set,
  'config.unset': async () => (await import('./engine/config.ts')).unset,
  logs: async () => (await import('./engine/operate.ts')).logs,
  down: async () => (await import('./engine/operate.ts')).down,
  doctor: async () => (await import('./engine/doctor.ts')).doctor,
  service: async () => (await import('./engine/service.ts')).service,
  cdp: async () => (await import('./setup/cdp.ts')).cdp,
  completion: async () => (await import('./setup/completion.ts')).completion,
  demo: async () => (await import('./setup/demo.ts')).demo,
  sim: async () => (await import('./setup/simulator.ts')).sim,
  'semantic.auth': async () => (await import('./setup/model-keys.ts')).auth,
  'kde.spaces': async () => (await import('./setup/kde.ts')).spaces,
  'kde.helper': async () => (await import('./setup/kde.ts')).helper,
  skills: async () => (await import('./setup/skills.ts')).skills,
  install: async () => (await import('./setup/extension/install.ts')).install,
  setup: async () => (await import('./setup/guided-setup.ts')).setup,
  uninstall: async () => (await import('./setup/extension/install.ts')).uninstall,
  'remote.authorize': async () => (await import('./setup/remote.ts')).authorize,
  'remote.list': async () => (await import('./setup/remote.ts')).list,
  'remote.revoke': async () => (await import('./setup/remote.ts')).revoke,
  'extension.build': async () => (await import('./setup/extension/install.ts')).buildExtension,
  'extension.fresh': async () => (await import('./setup/extension/install.ts')).isExtensionFresh,
  'extension.reload': async () => (await import('./setup/extension/install.ts')).reloadExtension,
};

export const commandNamed = (name: CommandName): Command => commands[name];

export async function runLocally(name: CommandName, input: unknown, call: LocalCall<unknown>): Promise<unknown> {
  const { client } = call;
  await assertPermitted(client.configuration, name, input as object);
  const onHost = client.isRemote && (await import('./remote.ts')).runRemotely(name, input as never, call);
  if (onHost) return onHost;
  if (name in handlers) {
    const handler = await handlers[name as keyof typeof handlers]();
    return handler(parseInput(commandNamed(name), input) as never, call);
  }
  const { runLibraryCommand } = await import('../workflows/index.ts');
  return runLibraryCommand(name as LibraryCommand, input, process.cwd(), client.configuration, (words) =>
    client.warn(words),
  );
}
